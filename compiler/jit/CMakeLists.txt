# gantry-jit. The simulator and the checker add their own passes to it.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(gantry_jit ${sources})
target_compile_definitions(gantry_jit PRIVATE GANTRY_LINKER="${GANTRY_LLVM_TOOLS}/ld.lld"
                                              GANTRY_MULTIARCH="${CMAKE_LIBRARY_ARCHITECTURE}")
target_compile_options(gantry_jit PRIVATE -fno-exceptions)
target_precompile_headers(gantry_jit PRIVATE ${standard_headers} ${llvm_ir_headers})
target_link_libraries(gantry_jit PRIVATE gantry_core gantry_passes llvm_api ${llvm_library})
set_target_properties(gantry_jit PROPERTIES
  OUTPUT_NAME gantry-jit
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gantry
  INSTALL_RPATH ${llvm_library_directory})
add_dependencies(prefix gantry_jit)
