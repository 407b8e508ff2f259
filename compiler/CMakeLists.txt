# From source to kernel.

add_subdirectory(driver)
add_subdirectory(flang)
if(with_gpus)
  add_subdirectory(passes)
  add_subdirectory(clang)
  add_subdirectory(jit)
endif()
