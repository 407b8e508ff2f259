# The checker: the library that runs in the program, its part of gantry-jit, and the command's reports.

add_library(gantry_findings OBJECT findings/finding.cpp)
target_compile_options(gantry_findings PRIVATE ${runtime_options})
target_link_libraries(gantry_findings PRIVATE gantry_headers)

file(GLOB report_sources CONFIGURE_DEPENDS reports/*.cpp)
target_sources(gantry_command PRIVATE ${report_sources})
target_link_libraries(gantry_command PRIVATE gantry_findings)
if(NOT with_gpus)
  return()
endif()

file(GLOB checker_sources CONFIGURE_DEPENDS findings/*.cpp shadow/*.cpp)
list(FILTER checker_sources EXCLUDE REGEX /finding.cpp$)
add_library(gantry_check SHARED ${checker_sources})
target_compile_definitions(gantry_check PRIVATE GANTRY_NM="${GANTRY_LLVM_TOOLS}/llvm-nm"
  GANTRY_SYMBOLIZER="${GANTRY_LLVM_TOOLS}/llvm-symbolizer")
target_compile_options(gantry_check PRIVATE ${runtime_options} ${fiber_options} -gline-tables-only)
target_precompile_headers(gantry_check PRIVATE ${standard_headers} <checker/shadow/block.h>
                                               <checker/shadow/task_order.h>)
target_link_libraries(gantry_check PRIVATE gantry_findings gantry_core gantry_sim)
target_link_options(gantry_check PRIVATE ${self_contained} LINKER:--exclude-libs=ALL
  # Its handlers for fork must be the innermost.
  LINKER:-z,initfirst)
set_target_properties(gantry_check PROPERTIES
  OUTPUT_NAME gantry-check
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gantry
  INSTALL_RPATH $ORIGIN)
add_dependencies(prefix gantry_check)

file(GLOB pass_sources CONFIGURE_DEPENDS instrumentation/*.cpp)
list(FILTER pass_sources EXCLUDE REGEX /builtins.cpp$)  # It is linked into kernels.
target_sources(gantry_jit PRIVATE ${pass_sources})

# The plugin for the host's code, which Clang and Flang load.
file(GLOB host_sources CONFIGURE_DEPENDS host/*.cpp)
add_library(host_checks MODULE ${host_sources})
target_link_libraries(host_checks PRIVATE gantry_passes)
set_target_properties(host_checks PROPERTIES
  OUTPUT_NAME host-checks PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gantry/clang-22)
add_dependencies(prefix host_checks)
