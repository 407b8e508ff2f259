# The profiler: an OMPT tool that records, and the reports of `gantry profile`.

add_library(gantry_profile SHARED recorder/callbacks.cpp recorder/journal.cpp recorder/tool.cpp)
target_include_directories(gantry_profile PRIVATE .)
target_compile_options(gantry_profile PRIVATE ${runtime_options})
target_link_libraries(gantry_profile PRIVATE gantry_core xxhash)
target_link_options(gantry_profile PRIVATE -static-libstdc++ -static-libgcc
  LINKER:--exclude-libs=ALL LINKER:-z,nodelete)
set_target_properties(gantry_profile PROPERTIES
  OUTPUT_NAME gantry-profile
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gantry)

file(GLOB report_sources CONFIGURE_DEPENDS report/*.cpp model/*.cpp)
add_library(gantry_report STATIC ${report_sources})
target_include_directories(gantry_report PUBLIC .)
target_compile_definitions(gantry_report PRIVATE GANTRY_SYMBOLIZER="${GANTRY_LLVM_TOOLS}/llvm-symbolizer")
# #embed brings in the page.
target_compile_options(gantry_report PRIVATE -gline-tables-only -Wno-c23-extensions)
target_link_libraries(gantry_report PUBLIC gantry_command_parts)
# These run once for each report, and take longer to optimise than all the others.
set_source_files_properties(report/json.cpp report/sheet.cpp report/site.cpp report/tips.cpp
  report/cost_tables.cpp model/model.cpp model/kernel_advice.cpp
  PROPERTIES COMPILE_OPTIONS -O0)

target_link_libraries(gantry_command PRIVATE gantry_report)
add_dependencies(gantry_command gantry_profile)
