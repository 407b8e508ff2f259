# What scripts/lint loads into clang-tidy.

add_library(own_code_only MODULE own_code_only.cpp)
target_include_directories(own_code_only SYSTEM PRIVATE ${llvm_headers})
target_compile_options(own_code_only PRIVATE -O0 -g0 -fno-rtti)
