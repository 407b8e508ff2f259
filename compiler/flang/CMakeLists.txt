# What gantry-fc gives Flang: a configuration file, two stand-ins for its tools, and omp_lib.

configure_file(flang.cfg ${PROJECT_BINARY_DIR}/etc/flang.cfg COPYONLY)
set(stand_ins ${PROJECT_BINARY_DIR}/lib/gantry/flang)
configure_file(keep-bitcode ${stand_ins}/flang COPYONLY)
configure_file(keep-bitcode ${stand_ins}/ptxas COPYONLY)
configure_file(nvidia-math.yaml ${stand_ins}/nvidia-math.yaml COPYONLY)

set(folder ${PROJECT_BINARY_DIR}/include/flang)
set(header ${PROJECT_SOURCE_DIR}/include/omp.h)
file(MAKE_DIRECTORY ${folder})
add_custom_command(OUTPUT ${folder}/omp_lib.h ${folder}/omp_lib.f90
  COMMAND python3 make_omp_lib.py ${header} routines.txt ${folder}
  DEPENDS make_omp_lib.py ${header} routines.txt
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  VERBATIM)

# If Flang is installed only later, programs get its own modules, which work too.
find_program(GANTRY_FLANG flang-22)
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
