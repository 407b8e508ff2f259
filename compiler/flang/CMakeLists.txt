# What gantry-fc gives Flang: a configuration file, two stand-ins for its tools, a plugin and omp_lib.

configure_file(flang.cfg.in ${PROJECT_BINARY_DIR}/etc/flang.cfg @ONLY)
configure_file(any-flang.cfg ${PROJECT_BINARY_DIR}/etc/any-flang.cfg COPYONLY)
set(stand_ins ${PROJECT_BINARY_DIR}/lib/gantry/flang)
configure_file(stand-in ${stand_ins}/flang COPYONLY)
configure_file(stand-in ${stand_ins}/ptxas COPYONLY)
configure_file(nvidia-math.yaml ${stand_ins}/nvidia-math.yaml COPYONLY)

# Flang takes its version of PTX from a CUDA toolkit, and from no option. The simulator needs none, so
# it gets the least that passes for one: an assembler on PATH that is never run, and a version.
set(toolkit ${stand_ins}/toolkit)
file(CONFIGURE OUTPUT ${toolkit}/bin/ptxas CONTENT "#!/bin/sh\nexit 1\n")
file(CHMOD ${toolkit}/bin/ptxas PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                                            WORLD_READ WORLD_EXECUTE)
file(CONFIGURE OUTPUT ${toolkit}/include/cuda.h CONTENT "#define CUDA_VERSION 12000\n")
file(CONFIGURE OUTPUT ${toolkit}/nvvm/libdevice CONTENT "")

set(folder ${PROJECT_BINARY_DIR}/include/flang)
set(header ${PROJECT_SOURCE_DIR}/include/omp.h)
file(MAKE_DIRECTORY ${folder})
add_custom_command(OUTPUT ${folder}/omp_lib.h ${folder}/omp_lib.f90
  COMMAND python3 make_omp_lib.py ${header} routines.txt ${folder}
  DEPENDS make_omp_lib.py ${header} routines.txt
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  VERBATIM)

# If Flang is installed only later, programs get its own modules, which work too.
if(GANTRY_FLANG)
  set(modules ${folder}/omp_lib.mod ${folder}/omp_lib_kinds.mod)
  add_custom_command(OUTPUT ${modules}
    COMMAND ${GANTRY_FLANG} -fsyntax-only -Werror -module-dir ${folder} ${folder}/omp_lib.f90
    # Flang does not rewrite a module that has not changed.
    COMMAND ${CMAKE_COMMAND} -E touch ${modules}
    DEPENDS ${folder}/omp_lib.f90
    VERBATIM)
endif()
add_custom_target(omp_lib ALL DEPENDS ${folder}/omp_lib.h ${modules})
add_dependencies(prefix omp_lib)

# Flang has its own libraries and MLIR's loaded already.
if(GANTRY_MLIR_HEADERS AND GANTRY_FLANG_HEADERS)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp repairs/*.cpp)
  add_library(flang_plugin MODULE ${sources} ${PROJECT_SOURCE_DIR}/runtime/abi/fortran_name.cpp)
  target_include_directories(flang_plugin PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/runtime)
  target_include_directories(flang_plugin SYSTEM PRIVATE ${GANTRY_FLANG_HEADERS} ${GANTRY_MLIR_HEADERS})
  target_link_libraries(flang_plugin PRIVATE llvm_api)
  target_compile_definitions(flang_plugin PRIVATE FLANG_LITTLE_ENDIAN=1)
  # MLIR lets nobody replace a dialect's translation, nor LLVM a target's architecture.
  target_compile_options(flang_plugin PRIVATE -fno-exceptions -fno-access-control)
  target_precompile_headers(flang_plugin PRIVATE <flang/Optimizer/Builder/FIRBuilder.h>
    <flang/Optimizer/Builder/HLFIRTools.h> <flang/Optimizer/HLFIR/HLFIROps.h>
    <mlir/Dialect/OpenMP/OpenMPDialect.h>)
  # The headers of Flang's front end are not valid C++20.
  set_source_files_properties(plugin.cpp PROPERTIES COMPILE_OPTIONS -std=c++17 SKIP_PRECOMPILE_HEADERS ON)
  set_target_properties(flang_plugin PROPERTIES OUTPUT_NAME plugin PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${stand_ins})
  add_dependencies(prefix flang_plugin)
endif()
