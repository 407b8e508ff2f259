# The plugin for Clang's front end, which has Clang's and LLVM's libraries loaded already.

file(GLOB sources CONFIGURE_DEPENDS *.cpp repairs/*.cpp)
add_library(syntax_repairs MODULE ${sources})
target_link_libraries(syntax_repairs PRIVATE gantry_passes)
# Only Clang's parser is meant to change the syntax tree, so most of the functions for that are private.
target_compile_options(syntax_repairs PRIVATE -fno-access-control)
target_precompile_headers(syntax_repairs PRIVATE ${standard_headers} <clang/AST/ASTConsumer.h>
  <clang/AST/ASTContext.h> <clang/AST/Attr.h> <clang/AST/DeclOpenMP.h> <clang/AST/ExprCXX.h>
  <clang/AST/StmtOpenMP.h> <clang/Frontend/CompilerInstance.h> <clang/Lex/Preprocessor.h>)
set_target_properties(syntax_repairs PROPERTIES
  OUTPUT_NAME syntax-repairs PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gantry/clang-22)
add_dependencies(prefix syntax_repairs)
