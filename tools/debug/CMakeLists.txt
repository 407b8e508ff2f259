# The OMPD library, which debuggers load, and gantry-where, which is such a debugger.

file(GLOB sources CONFIGURE_DEPENDS ompd/*.cpp)
add_library(gantry_ompd SHARED ${sources})
target_compile_definitions(gantry_ompd PRIVATE GANTRY_VERSION="${PROJECT_VERSION}")
target_compile_options(gantry_ompd PRIVATE -O1)
target_precompile_headers(gantry_ompd PRIVATE ${standard_headers} <ompt/debugger.h>)
target_link_libraries(gantry_ompd PRIVATE gantry_core)
target_link_options(gantry_ompd PRIVATE ${self_contained}
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/ompd/exports.map)
set_target_properties(gantry_ompd PROPERTIES
  OUTPUT_NAME gantry-ompd
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gantry)

add_executable(gantry_where main.cpp stopped_program.cpp)
target_compile_definitions(gantry_where PRIVATE GANTRY_SYMBOLIZER="${GANTRY_LLVM_TOOLS}/llvm-symbolizer")
target_compile_options(gantry_where PRIVATE -O0)
target_link_libraries(gantry_where PRIVATE gantry_ompd gantry_command_parts dw elf)
set_target_properties(gantry_where PROPERTIES
  OUTPUT_NAME gantry-where
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gantry
  INSTALL_RPATH $ORIGIN)
add_dependencies(prefix gantry_where)
