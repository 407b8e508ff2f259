# gantry-inspect, which does the work of `gantry inspect`.

# All but main(), which the fuzzer has its own of.
add_library(gantry_inspect_parts STATIC
  elf.cpp file.cpp glossary.cpp guard.cpp ir.cpp json_report.cpp kernels.cpp names.cpp
  origins.cpp packing.cpp ptx.cpp resources.cpp text_report.cpp verdict.cpp)
target_include_directories(gantry_inspect_parts PUBLIC .)
target_precompile_headers(gantry_inspect_parts PRIVATE ${standard_headers} <set> <fmt/format.h>
                                                       <llvm/Object/Binary.h>)
target_link_libraries(gantry_inspect_parts PUBLIC gantry_command_parts llvm_api ${llvm_library})

add_executable(gantry_inspect main.cpp)
target_link_libraries(gantry_inspect PRIVATE gantry gantry_inspect_parts)
set_target_properties(gantry_inspect PROPERTIES
  OUTPUT_NAME gantry-inspect
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gantry
  INSTALL_RPATH "$ORIGIN/..;${llvm_library_directory}")
add_dependencies(prefix gantry_inspect)
