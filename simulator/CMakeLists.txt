# The simulated GPU: its engine, its part of gantry-jit, and the bitcode that kernels are linked with.

# Static, so that it cannot clash with a program's own Boost. conda-forge has no such build.
if(NOT EXISTS ${llvm_root}/conda-meta)
  set(Boost_USE_STATIC_LIBS ON)
endif()
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS context)
find_package(nlohmann_json REQUIRED)

file(GLOB engine_sources CONFIGURE_DEPENDS engine/*.cpp costs/*.cpp)
add_library(gantry_sim SHARED ${engine_sources})
target_compile_definitions(gantry_sim PRIVATE
  GANTRY_SYMBOLIZER="${GANTRY_LLVM_TOOLS}/llvm-symbolizer")
# Reports walk the frame pointers from the engine up into the kernel.
target_compile_options(gantry_sim PRIVATE ${runtime_options} ${fiber_options} -fno-omit-frame-pointer)
target_precompile_headers(gantry_sim PRIVATE ${standard_headers} <simulator/engine/grid.h>)
target_link_libraries(gantry_sim PRIVATE gantry_core Boost::context nlohmann_json::nlohmann_json)
target_link_options(gantry_sim PRIVATE ${self_contained} LINKER:--exclude-libs=ALL
  # Its threads and signal handlers outlive a dlclose.
  LINKER:-z,nodelete)
# Optimising the JSON library would take longer than the rest of the engine.
set_source_files_properties(costs/sampling.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)
set_target_properties(gantry_sim PROPERTIES
  OUTPUT_NAME gantry-sim
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gantry)

file(GLOB builtin_sources CONFIGURE_DEPENDS builtins/*.cpp)
add_library(sim_builtins OBJECT ${builtin_sources} ../checker/instrumentation/builtins.cpp)
target_link_libraries(sim_builtins PRIVATE gantry_headers)
target_compile_options(sim_builtins PRIVATE -flto -O2 -g0 -fno-exceptions -fno-math-errno
                                            -ffp-contract=off -fno-stack-protector -fno-sanitize=all)

set(builtins ${PROJECT_BINARY_DIR}/lib/gantry/sim-builtins.bc)
add_custom_command(OUTPUT ${builtins}
  COMMAND ${GANTRY_LLVM_TOOLS}/llvm-link $<TARGET_OBJECTS:sim_builtins> -o ${builtins}
  DEPENDS sim_builtins $<TARGET_OBJECTS:sim_builtins>
  COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(linked_builtins ALL DEPENDS ${builtins})
add_dependencies(prefix gantry_sim linked_builtins)

file(GLOB lowering_sources CONFIGURE_DEPENDS lowering/*.cpp)
target_sources(gantry_jit PRIVATE ${lowering_sources})

add_subdirectory(blas)
