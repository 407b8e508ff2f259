# cuBLAS and hipBLAS for the simulator, with a little of the runtimes that go with them.

add_library(gantry_blas SHARED routines.cpp runtime.cpp)
target_link_libraries(gantry_blas PRIVATE gantry_headers gantry)
target_compile_options(gantry_blas PRIVATE -O1 -fno-exceptions)
set_target_properties(gantry_blas PROPERTIES
  OUTPUT_NAME gantry-blas LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib INSTALL_RPATH $ORIGIN)
add_dependencies(prefix gantry_blas)

set(folder ${PROJECT_BINARY_DIR}/lib/gantry/simulator)
file(MAKE_DIRECTORY ${folder})
foreach(name IN ITEMS cublas cudart hipblas amdhip64)
  file(CREATE_LINK ../../libgantry-blas.so ${folder}/lib${name}.so SYMBOLIC)
endforeach()

# The headers, for a machine without the vendors' own. The two differ in their names and numbers.
function(add_headers blas runtime complex suffix numbers blas_headers runtime_headers)
  string(TOUPPER ${blas} BLAS)
  list(POP_FRONT numbers first_operation lower upper first_side first_diagonal invalid_value)
  list(GET runtime_headers 0 runtime_header)
  foreach(header IN LISTS blas_headers)
    configure_file(blas.h.in ${folder}/include/${header} @ONLY)
  endforeach()
  foreach(header IN LISTS runtime_headers)
    configure_file(runtime.h.in ${folder}/include/${header} @ONLY)
  endforeach()
endfunction()
add_headers(cublas cuda cu _v2 "0;0;1;0;0;7" cublas_v2.h "cuda_runtime_api.h;cuda_runtime.h")
add_headers(hipblas hip hip "" "111;122;121;141;131;3" "hipblas.h;hipblas/hipblas.h"
            "hip/hip_runtime_api.h;hip/hip_runtime.h")
