# The gantry command. Every source file in this folder is part of it.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(gantry_command ${sources})
target_compile_definitions(gantry_command PRIVATE GANTRY_VERSION="${PROJECT_VERSION}")
target_compile_options(gantry_command PRIVATE -gline-tables-only)
target_precompile_headers(gantry_command PRIVATE ${standard_headers} <filesystem> <fmt/format.h>
                                                 <nlohmann/json.hpp>)
target_link_libraries(gantry_command PRIVATE gantry gantry_command_parts CLI11::CLI11)
set_target_properties(gantry_command PROPERTIES
  OUTPUT_NAME gantry
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
  INSTALL_RPATH $ORIGIN/../lib)

# Optimising CLI11 takes longer than building the rest of the command.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)
add_dependencies(prefix gantry_command)
