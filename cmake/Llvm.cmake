# Where LLVM's tools, headers and library are, and how to build against them.

find_program(GANTRY_LLVM_CONFIG llvm-config-22 REQUIRED)
execute_process(COMMAND ${GANTRY_LLVM_CONFIG} --bindir --includedir --libfiles
  OUTPUT_VARIABLE llvm_paths OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "\n" ";" llvm_paths "${llvm_paths}")
list(POP_FRONT llvm_paths GANTRY_LLVM_TOOLS llvm_headers llvm_library)
cmake_path(GET llvm_library PARENT_PATH llvm_library_directory)

# For code that includes LLVM's headers. Its time goes into LLVM's library, and optimising those headers
# would double the build's. It shares inline functions with that library, which has no sanitizer's checks.
add_library(llvm_api INTERFACE)
target_include_directories(llvm_api SYSTEM INTERFACE ${llvm_headers})
target_compile_options(llvm_api INTERFACE -O0 -gline-tables-only -fno-sanitize=all)

set(llvm_ir_headers <llvm/IR/Dominators.h> <llvm/IR/IRBuilder.h> <llvm/IR/InstIterator.h>
                    <llvm/IR/Module.h>)
