# The unit tests are one program; the lit programs use the build tree as an installation.

find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_program(GANTRY_LIT lit HINTS ${GANTRY_LLVM_TOOLS} REQUIRED)

file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS unit/*.cpp)
if(GANTRY_SANITIZE STREQUAL thread)
  list(FILTER unit_sources INCLUDE REGEX "/unit/(gpu|memory|offload|sync|task)/[^/]*$")
elseif(GANTRY_SANITIZE)
  # It needs the fake driver, which runs on the simulator's engine.
  list(FILTER unit_sources EXCLUDE REGEX "/unit/cuda/device_test")
endif()
# The driver has no sanitizer's checks, and in a cross build it is for the other processor.
if(GANTRY_SANITIZE OR CMAKE_CROSSCOMPILING)
  list(FILTER unit_sources EXCLUDE REGEX "/unit/driver/")
else()
  set(driver gantry_driver_parts)
endif()
add_executable(unit_tests ${unit_sources} CMakeLists.txt)
target_include_directories(unit_tests PRIVATE unit ${PROJECT_SOURCE_DIR}/device)
target_compile_options(unit_tests PRIVATE -O0)
target_precompile_headers(unit_tests PRIVATE ${standard_headers} <random> <thread> <gmock/gmock.h>
                                             <gtest/gtest.h> <rapidcheck/gtest.h> <backends/device.h>)
target_link_libraries(unit_tests PRIVATE gantry_command_parts ${driver} GTest::gmock GTest::gtest_main
                                         rapidcheck)
set_target_properties(unit_tests PROPERTIES LINKER_LANGUAGE CXX)
# It derives from classes of the runtime, which has no type information.
set_source_files_properties(unit/gpu/fake_gpu.cpp PROPERTIES COMPILE_OPTIONS -fno-rtti
                                                             SKIP_PRECOMPILE_HEADERS ON)
# After the standard library's headers, Clang's __make_unsigned is no longer a keyword.
set_source_files_properties(unit/device/share_test.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
add_subdirectory(unit/hsa)

add_test(NAME unit COMMAND unit_tests)
# Some tests need their variables on the real stack.
set(unit_environment RC_PARAMS=seed=1 ASAN_OPTIONS=detect_stack_use_after_return=0
                     LSAN_OPTIONS=suppressions='${CMAKE_CURRENT_SOURCE_DIR}/unit/expected-leaks.txt')
set_tests_properties(unit PROPERTIES TIMEOUT 120 ENVIRONMENT "${unit_environment}")

function(add_lit_test name)
  add_test(NAME ${name} COMMAND ${GANTRY_LIT} --succinct --verbose --no-progress-bar --show-unsupported
           --param prefix=${PROJECT_BINARY_DIR} ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900)
endfunction()

if(CMAKE_CROSSCOMPILING)
  include(Emulated.cmake)
  return()
endif()

if(NOT GANTRY_SANITIZE)
  add_library(checking_tool MODULE tools/checking_tool.cpp)
  target_link_libraries(checking_tool PRIVATE gantry_headers)
  target_compile_options(checking_tool PRIVATE -O1)
  set(with_tool --param tool=$<TARGET_FILE:checking_tool>)
  set(offload ${CMAKE_CURRENT_SOURCE_DIR}/lit/offload)
  set(kinds ${CMAKE_CURRENT_SOURCE_DIR}/lit/check/kinds)

  add_lit_test(lit ${CMAKE_CURRENT_SOURCE_DIR}/lit)
  # The fake drivers run each vendor's optimised IR on the simulator's engine, and mapping is the same
  # for both vendors. So only `make test-all` has every combination on the simulator itself.
  add_lit_test(lit-sim-O0 --param arch=sim --param opt=0 ${with_tool} --param asynchronous=1
               ${offload} ${kinds})
  add_lit_test(lit-sim-amd-O0-kernels --param arch=sim-amd --param opt=0 ${with_tool}
               ${offload}/declare_target ${offload}/kernels ${offload}/launch ${kinds})
  foreach(arch IN ITEMS sim sim-amd)
    add_lit_test(lit-${arch}-O2-check --param arch=${arch} ${kinds})
    add_lit_test(lit-${arch}-O2 --param arch=${arch} ${offload})
  endforeach()
  add_lit_test(lit-sim-amd-O0 --param arch=sim-amd --param opt=0 ${with_tool} ${offload})
  add_lit_test(lit-cpu-O0 --param opt=0 ${with_tool} ${offload})
  set_tests_properties(lit-cpu-O0 lit-sim-O2 lit-sim-amd-O0 lit-sim-amd-O2 PROPERTIES LABELS extra)
  set_tests_properties(lit-sim-amd-O0 lit-sim-amd-O0-kernels PROPERTIES RESOURCE_LOCK amd_programs)
  # These run the programs that the first has built, in its folder.
  add_lit_test(lit-tool --param again=1 ${with_tool} ${CMAKE_CURRENT_SOURCE_DIR}/lit/host ${offload})
  add_lit_test(lit-tool-asynchronous --param again=1 ${with_tool} --param asynchronous=1 ${offload})
  add_lit_test(lit-mpi --param again=1 --param ranks=3 ${offload})
  set_tests_properties(lit PROPERTIES FIXTURES_SETUP programs COST 2)
  set_tests_properties(lit-tool lit-tool-asynchronous lit-mpi
                       PROPERTIES FIXTURES_REQUIRED programs RESOURCE_LOCK programs)
  foreach(threads IN ITEMS 8 64 256)
    add_lit_test(lit-${threads}-threads --param threads=${threads}
                 --param output=${CMAKE_CURRENT_BINARY_DIR}/lit-${threads}-threads
                 ${CMAKE_CURRENT_SOURCE_DIR}/lit/host ${offload})
    # Hundreds of busy threads would starve a test that ran beside them.
    set_tests_properties(lit-${threads}-threads PROPERTIES LABELS extra RUN_SERIAL ON)
  endforeach()
  add_lit_test(lit-gcc --param compiler=gcc --param output=${CMAKE_CURRENT_BINARY_DIR}/lit-gcc
               ${with_tool} ${CMAKE_CURRENT_SOURCE_DIR}/lit/host)
  add_lit_test(lit-clang-19 --param compiler=clang-19 --param opt=0
               --param output=${CMAKE_CURRENT_BINARY_DIR}/lit-clang-19
               ${CMAKE_CURRENT_SOURCE_DIR}/lit/host ${offload})
  add_test(NAME random COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/random/run --prefix ${PROJECT_BINARY_DIR}
           --work ${CMAKE_CURRENT_BINARY_DIR}/random --seed 47 --lines 2000 --rounds 15)
  add_test(NAME random-kernels COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/random/kernels/run --prefix ${PROJECT_BINARY_DIR}
           --work ${CMAKE_CURRENT_BINARY_DIR}/random-kernels --seed 0 --programs 3 --kernels 4
           $<$<NOT:$<TARGET_EXISTS:flang_plugin>>:--language=c++> COMMAND_EXPAND_LISTS)
  add_test(NAME models COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/models/run)

  # CTest names these at the end. Debian's packages have all the programs, so CI skips nothing.
  function(skip_without program test)
    find_program(GANTRY_${program} ${program})
    if(NOT GANTRY_${program} OR (EXISTS ${llvm_root}/conda-meta AND ARGN STREQUAL FROM_SYSTEM))
      set_tests_properties(${test} PROPERTIES DISABLED ON)
    endif()
  endfunction()
  skip_without(spin models)
  skip_without(clang-19 lit-clang-19 FROM_SYSTEM)
  skip_without(mpirun.openmpi lit-mpi FROM_SYSTEM)

  add_subdirectory(fakes)
  add_subdirectory(fuzz)
  add_subdirectory(lint)
  return()
endif()

add_lit_test(lit-all --param sanitize=${GANTRY_SANITIZE} ${CMAKE_CURRENT_SOURCE_DIR}/lit/host
             ${CMAKE_CURRENT_SOURCE_DIR}/lit/offload)
set_tests_properties(lit-all PROPERTIES LABELS extra RESOURCE_LOCK programs)
if(NOT GANTRY_SANITIZE STREQUAL thread)
  add_lit_test(lit-sim --param sanitize=${GANTRY_SANITIZE} --param arch=sim
               ${CMAKE_CURRENT_SOURCE_DIR}/lit/offload ${CMAKE_CURRENT_SOURCE_DIR}/lit/check/kinds
               ${CMAKE_CURRENT_SOURCE_DIR}/lit/sim)
  return()
endif()

# CI has time only for the programs that ask for it, with the line "// SANITIZE: thread".
file(GLOB_RECURSE programs CONFIGURE_DEPENDS lit/*.c lit/*.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${programs})
foreach(program IN LISTS programs)
  file(STRINGS ${program} mark REGEX "^// SANITIZE: thread$")
  if(mark)
    list(APPEND marked_programs ${program})
  endif()
endforeach()
add_lit_test(lit --param sanitize=thread ${marked_programs})
set_tests_properties(lit PROPERTIES RESOURCE_LOCK programs)
