cmake_minimum_required(VERSION 3.25)

if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  include(cmake/Subproject.cmake)
  return()
endif()

# The plugins and the device runtime's bitcode suit only the compiler that built them.
find_program(CMAKE_CXX_COMPILER NAMES clang++-22 clang++ REQUIRED)
project(Gantry VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "OpenMP runtime with offloading, for stock Clang")

option(GANTRY_TESTS "Build the unit tests and register all tests" ON)
option(GANTRY_EVENTS "Raise events for tools; turn it off only to measure what they cost" ON)
set(GANTRY_SANITIZE "" CACHE STRING "The sanitizers to build the runtime with, as for -fsanitize=")

include(cmake/Flags.cmake)
# ThreadSanitizer cannot follow the engine's fibers, and a cross build has no LLVM to link.
if(NOT GANTRY_SANITIZE STREQUAL thread AND NOT CMAKE_CROSSCOMPILING)
  set(with_gpus TRUE)
endif()
include(cmake/Llvm.cmake)

# All that gets installed, without the tests. Each folder adds its own part.
add_custom_target(prefix)

add_subdirectory(runtime)
add_subdirectory(packaging/stubs)
add_subdirectory(compiler)
add_subdirectory(tools)
add_subdirectory(checker)
if(with_gpus)
  add_subdirectory(device)
  add_subdirectory(simulator)
endif()
if(NOT GANTRY_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(packaging/install)
endif()

if(GANTRY_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
