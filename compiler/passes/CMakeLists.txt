# The repairs of IR, and the plugin for compilers and linkers, which have LLVM's library loaded already.

file(GLOB sources CONFIGURE_DEPENDS *.cpp repairs/*.cpp speed/*.cpp)
list(FILTER sources EXCLUDE REGEX "/plugin\\.cpp$")
add_library(gantry_passes STATIC ${sources} ${PROJECT_SOURCE_DIR}/runtime/abi/kernel_name.cpp
  ${PROJECT_SOURCE_DIR}/runtime/abi/fortran_name.cpp)
target_include_directories(gantry_passes PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/runtime)
target_link_libraries(gantry_passes PUBLIC llvm_api)
target_compile_options(gantry_passes PUBLIC -fno-exceptions -fvisibility-inlines-hidden)
target_precompile_headers(gantry_passes PRIVATE ${standard_headers} ${llvm_ir_headers})

add_library(repairs MODULE plugin.cpp)
target_link_libraries(repairs PRIVATE gantry_passes)
set_target_properties(repairs PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gantry/clang-22)
add_dependencies(prefix repairs)
