# From source to kernel.

# A build without LLVM's library has no plugins, so it comments out the options that load them.
if(NOT with_gpus)
  set(unless_built "# ")
endif()

if(NOT EXISTS ${llvm_root}/conda-meta)
  set(only_with_conda "# ")
endif()

add_subdirectory(driver)
add_subdirectory(flang)
if(with_gpus)
  add_subdirectory(passes)
  add_subdirectory(clang)
  add_subdirectory(jit)
endif()
