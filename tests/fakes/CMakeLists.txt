# Fake GPU drivers, each in a folder of its own, and the offload tests on each.

add_library(fake_common OBJECT common/calls.cpp common/serial_queue.cpp common/program.cpp)
target_include_directories(fake_common PUBLIC . ..)
target_compile_options(fake_common PUBLIC -O0 -gline-tables-only -fvisibility=hidden)
target_link_libraries(fake_common PUBLIC gantry_core gantry_sim)

# add_fake(BACKEND LIBRARY ARCH...): builds BACKEND/*.cpp as BACKEND/libLIBRARY.so.1.
function(add_fake backend library)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${backend})
  file(GLOB sources CONFIGURE_DEPENDS ${backend}/*.cpp)
  add_library(fake_${backend} SHARED ${sources})
  target_link_libraries(fake_${backend} PRIVATE fake_common)
  target_precompile_headers(fake_${backend} PRIVATE ${standard_headers})
  target_link_options(fake_${backend} PRIVATE LINKER:--exclude-libs=ALL LINKER:-z,defs
                                              LINKER:-z,nodelete)
  set_target_properties(fake_${backend} PROPERTIES
    OUTPUT_NAME ${library}
    SOVERSION 1
    LIBRARY_OUTPUT_DIRECTORY ${folder}
    INSTALL_RPATH $ORIGIN/gantry)
  add_dependencies(fake_${backend} prefix)
  # Like libgantry.so, it finds the engine and gantry-jit in a folder beside it.
  file(MAKE_DIRECTORY ${folder})
  file(CREATE_LINK ${PROJECT_BINARY_DIR}/lib/gantry ${folder}/gantry SYMBOLIC)
  # Further architectures have the checking tool attached, and only `make test-all` runs them.
  set(tool "")
  foreach(arch IN LISTS ARGN)
    add_lit_test(lit-fake-${arch} --param fake=${backend} --param arch=${arch} ${tool}
                 ${PROJECT_SOURCE_DIR}/tests/lit/offload ${PROJECT_SOURCE_DIR}/tests/lit/repairs)
    if(tool)
      set_tests_properties(lit-fake-${arch} PROPERTIES LABELS extra)
    endif()
    set(tool ${with_tool})
  endforeach()
endfunction()

# CUDA 13 no longer builds for sm_70.
find_program(GANTRY_PTXAS ptxas HINTS /usr/local/cuda/bin)
if(GANTRY_PTXAS)
  execute_process(COMMAND ${GANTRY_PTXAS} --help OUTPUT_VARIABLE ptxas_help)
  if(ptxas_help MATCHES "'sm_70'")
    set(oldest_nvidia sm_70)
  endif()
endif()

add_fake(cuda cuda sm_90 ${oldest_nvidia})
find_path(GANTRY_CUDA_HEADERS cuda.h HINTS /usr/local/cuda/include)
if(GANTRY_CUDA_HEADERS AND NOT CMAKE_CROSSCOMPILING)
  target_include_directories(fake_cuda SYSTEM PRIVATE ${GANTRY_CUDA_HEADERS})
endif()
if(EXISTS ${GANTRY_CUDA_HEADERS}/cublas_v2.h AND NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(cublas)
endif()
add_dependencies(unit_tests fake_cuda)
add_fake(hsa hsa-runtime64 gfx90a gfx1100)
add_subdirectory(hsa)
