# The plugin for Clang and its linkers, which have LLVM's library loaded already.

add_library(repairs MODULE repairs.cpp)
target_link_libraries(repairs PRIVATE llvm_api)
target_compile_options(repairs PRIVATE -fno-exceptions)
set_target_properties(repairs PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gantry/clang-22)
add_dependencies(prefix repairs)
