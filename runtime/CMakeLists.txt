# libgantry.so, and gantry_core: all of it but the entry points, for the unit tests and the tools.

add_library(gantry_headers INTERFACE)
target_include_directories(gantry_headers INTERFACE . .. ../include)
target_compile_definitions(gantry_headers INTERFACE GANTRY_EVENTS=$<BOOL:${GANTRY_EVENTS}>
  GANTRY_ASSERTIONS=$<OR:$<CONFIG:Debug>,$<BOOL:${GANTRY_SANITIZE}>>)

add_library(gantry_core STATIC)
target_link_libraries(gantry_core PUBLIC gantry_headers)

# add_to_core(TARGET SOURCES PATTERN... [PRECOMPILE HEADER...])
function(add_to_core target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "SOURCES;PRECOMPILE")
  file(GLOB sources CONFIGURE_DEPENDS ${given_SOURCES})
  add_library(${target} OBJECT ${sources})
  target_compile_options(${target} PRIVATE ${runtime_options})
  target_link_libraries(${target} PRIVATE gantry_headers)
  target_precompile_headers(${target} PRIVATE ${standard_headers} ${given_PRECOMPILE})
  target_sources(gantry_core PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

# Every file of a part sees what the part precompiles, so that must lie in layers which all may use.
add_to_core(gantry_lower SOURCES abi/*.cpp base/*.cpp base/environment/*.cpp memory/*.cpp sync/*.cpp)
add_to_core(gantry_upper SOURCES events/*.cpp offload/*.cpp task/*.cpp team/*.cpp
  PRECOMPILE <abi/offload.h> <backends/device.h> <base/settings.h> <base/slab.h>
             <events/listener.h> <task/arena.h>)
add_to_core(gantry_backends SOURCES backends/*.cpp backends/*/*.cpp backends/mpi/server/*.cpp
  PRECOMPILE <backends/gpu/stream_device.h>)

set(version_script ${CMAKE_CURRENT_SOURCE_DIR}/entry/libgantry.map)
include(entry/Versions.cmake)
set(version_nodes "${version_nodes}" PARENT_SCOPE)  # For the stubs.

file(GLOB_RECURSE entry_sources CONFIGURE_DEPENDS entry/*.cpp ompt/*.cpp)
add_library(gantry SHARED ${entry_sources} ${version_script})
target_compile_definitions(gantry PRIVATE GANTRY_VERSION="${PROJECT_VERSION}")
set_source_files_properties(ompt/discovery.cpp PROPERTIES COMPILE_DEFINITIONS GANTRY_LLVM_ROOT="${llvm_root}")
target_compile_options(gantry PRIVATE ${runtime_options})
target_link_libraries(gantry PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,gantry_core>)
target_precompile_headers(gantry PRIVATE ${standard_headers} <base/settings.h>
                                         <team/current.h>)
set_target_properties(gantry PROPERTIES
  LINKER_LANGUAGE CXX
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  LINK_DEPENDS "${version_script};${other_versions_script};${alias_script}")
target_link_options(gantry PRIVATE
  ${alias_script}
  LINKER:--version-script=${version_script}
  LINKER:--version-script=${other_versions_script}
  LINKER:--undefined-version
  # Worker threads outlive a dlclose of the last OpenMP library, so their code must too.
  LINKER:-z,nodelete
  # Start-up: no look-ups of the library's own names.
  LINKER:-Bsymbolic)
# Compact relocations shorten it too, but only the loader of glibc 2.36 and later reads them.
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(DT_RELR elf.h GANTRY_HAS_RELR)
if(GANTRY_HAS_RELR)
  target_link_options(gantry PRIVATE LINKER:-z,pack-relative-relocs)
endif()
target_link_options(gantry PRIVATE ${self_contained})

add_dependencies(prefix gantry)

foreach(header IN ITEMS omp.h omp-tools.h ompx.h)
  configure_file(../include/${header} ${PROJECT_BINARY_DIR}/include/${header} COPYONLY)
endforeach()

if(NOT GANTRY_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(backends/mpi/plugin)
endif()
