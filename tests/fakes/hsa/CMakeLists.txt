# What the fake ROCr needs besides its own sources, and the tests that call it directly.

# Static, because loading all of LLVM would take longer than most tests do.
execute_process(COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-config --link-static --libfiles object
  OUTPUT_VARIABLE llvm_libraries OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(llvm_libraries UNIX_COMMAND ${llvm_libraries})
target_include_directories(fake_hsa SYSTEM PRIVATE ${llvm_headers})
target_link_libraries(fake_hsa PRIVATE ${llvm_libraries})
target_link_options(fake_hsa PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

file(GLOB test_sources CONFIGURE_DEPENDS tests/*.cpp)
add_executable(hsa_tests ${test_sources})
target_include_directories(hsa_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests/unit)
target_compile_options(hsa_tests PRIVATE -O1 -gline-tables-only -fno-rtti)
target_link_libraries(hsa_tests PRIVATE gantry_core fake_hsa code_objects GTest::gtest_main)
set_target_properties(hsa_tests PROPERTIES INSTALL_RPATH $ORIGIN)
add_test(NAME hsa COMMAND hsa_tests --gtest_brief=1)
set_tests_properties(hsa PROPERTIES TIMEOUT 300)
