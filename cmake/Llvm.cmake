# Where LLVM's tools, headers and library are, and how to build against them.

if(NOT "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}" MATCHES "^Clang 22\\.")
  message(FATAL_ERROR "gantry: the build needs Clang 22, and ${CMAKE_CXX_COMPILER} is "
    "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}. Run `make`, which installs it, "
    "or name it in -DCMAKE_CXX_COMPILER.")
endif()
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-prog-name=clang
  OUTPUT_VARIABLE clang OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
cmake_path(GET clang PARENT_PATH GANTRY_LLVM_TOOLS)
cmake_path(GET GANTRY_LLVM_TOOLS PARENT_PATH llvm_root)
find_program(GANTRY_FLANG NAMES flang-22 flang HINTS ${GANTRY_LLVM_TOOLS} NO_DEFAULT_PATH)
if(NOT with_gpus)
  return()
endif()

# Only LLVM's static libraries need these, and looking for them takes a C compiler.
foreach(package IN ITEMS CURL FFI LibEdit LibXml2 Z3 ZLIB zstd)
  set(CMAKE_DISABLE_FIND_PACKAGE_${package} TRUE)
endforeach()
find_package(LLVM 22.1 CONFIG REQUIRED HINTS ${llvm_root})
find_package(Clang CONFIG REQUIRED HINTS ${llvm_root})
set(llvm_headers ${LLVM_INCLUDE_DIRS} ${CLANG_INCLUDE_DIRS})
set(llvm_library LLVM)
set(llvm_library_directory ${LLVM_LIBRARY_DIR})

# The packages of MLIR and Flang fail unless all MLIR's tools are installed, and the plugin needs only
# their headers.
find_path(GANTRY_MLIR_HEADERS mlir/IR/Operation.h HINTS ${llvm_headers})
find_path(GANTRY_FLANG_HEADERS flang/Frontend/FrontendActions.h HINTS ${llvm_headers})

# For code that includes LLVM's headers. Its time goes into LLVM's library, and optimising those headers
# would double the build's. It shares inline functions with that library, which has no sanitizer's checks.
add_library(llvm_api INTERFACE)
target_include_directories(llvm_api SYSTEM INTERFACE ${llvm_headers})
target_compile_options(llvm_api INTERFACE -O0 -gline-tables-only -fno-sanitize=all)

set(llvm_ir_headers <llvm/IR/Dominators.h> <llvm/IR/IRBuilder.h> <llvm/IR/InstIterator.h>
                    <llvm/IR/Module.h>)
