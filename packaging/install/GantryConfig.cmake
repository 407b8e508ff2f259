# find_package(Gantry) gives targets that carry the flags to compile and link with:
#
#   Gantry::host                                OpenMP without offloading
#   Gantry::cpu, Gantry::sim, Gantry::sim-amd   Offloading to that device
#   Gantry::offload                             Offloading to the devices in GANTRY_OFFLOAD_ARCH
#
# Gantry::command is the gantry program, and gantry_add_offload_target(NAME ARCH...) makes a target
# for any other devices.

set(GANTRY_OFFLOAD_ARCH cpu CACHE STRING "The devices of Gantry::offload, such as cpu,sm_90")

if(TARGET Gantry::command)
  return()
endif()

function(_gantry_add_command)
  file(REAL_PATH "${CMAKE_CURRENT_FUNCTION_LIST_DIR}" here)
  file(REAL_PATH "${here}/../../.." prefix)
  add_executable(Gantry::command IMPORTED GLOBAL)
  set_target_properties(Gantry::command PROPERTIES IMPORTED_LOCATION "${prefix}/bin/gantry")
endfunction()

# The wrappers know what each device needs. Their options go into one configuration file, because
# CMake would drop those that repeat.
function(_gantry_add_flags name language wrapper)
  get_target_property(command Gantry::command IMPORTED_LOCATION)
  # The options must suit the compiler that will get them, whatever the environment names.
  set(compiler "")
  if(language STREQUAL "Fortran")
    set(variable GANTRY_FLANG)
  else()
    set(variable GANTRY_CLANG)
  endif()
  file(REAL_PATH "${CMAKE_${language}_COMPILER}" real_compiler)
  if(CMAKE_${language}_COMPILER_ID MATCHES "Clang|LLVMFlang" AND NOT real_compiler MATCHES "/gantry-[^/]*$")
    set(compiler "${variable}=${CMAKE_${language}_COMPILER}")
  endif()
  execute_process(
    COMMAND "${CMAKE_COMMAND}" -E env ${compiler} "${command}-${wrapper}" --print-config -fopenmp ${ARGN}
    OUTPUT_VARIABLE options ERROR_VARIABLE reason RESULT_VARIABLE failure)
  if(failure AND name MATCHES "^Gantry::sim")
    # Not every Clang can build for a GPU, which matters only to a project that uses the target.
    set_target_properties(${name} PROPERTIES DEPRECATION "${reason}")
    set(options "--this-clang-cannot-build-for-${name}\n")
  elseif(failure)
    message(FATAL_ERROR "${reason}")
  endif()
  # Neither the build tool nor ccache reads the file, so other options must give it another name.
  string(MD5 digest "${options}")
  set(config "${CMAKE_BINARY_DIR}/CMakeFiles/gantry-${digest}.cfg")
  file(WRITE "${config}" "${options}")
  set(option "SHELL:--config \"${config}\"")  # Clang 14 and 15 take no "=".
  target_compile_options(${name} INTERFACE "$<$<COMPILE_LANGUAGE:${language}>:${option}>")
  target_link_options(${name} INTERFACE "$<$<LINK_LANGUAGE:${language}>:${option}>")
endfunction()

function(gantry_add_offload_target name)
  list(TRANSFORM ARGN PREPEND --offload-arch= OUTPUT_VARIABLE options)
  add_library(${name} INTERFACE IMPORTED GLOBAL)
  add_dependencies(${name} Gantry::command)
  _gantry_add_flags(${name} C cc ${options})
  _gantry_add_flags(${name} CXX c++ ${options})
  if(CMAKE_Fortran_COMPILER_ID STREQUAL "LLVMFlang")
    _gantry_add_flags(${name} Fortran fc ${options})
  endif()
endfunction()

# One of a project's languages may do without OpenMP, so one Clang is enough.
if(NOT "${CMAKE_C_COMPILER_ID} ${CMAKE_CXX_COMPILER_ID} ${CMAKE_Fortran_COMPILER_ID}"
   MATCHES "Clang|LLVMFlang")
  set(Gantry_FOUND FALSE)
  set(Gantry_NOT_FOUND_MESSAGE
      "gantry: offloading needs Clang. Configure a new build with CC=clang-22 CXX=clang++-22 FC=flang-22.")
  return()
endif()

_gantry_add_command()
gantry_add_offload_target(Gantry::host)
gantry_add_offload_target(Gantry::cpu cpu)
gantry_add_offload_target(Gantry::sim sim)
gantry_add_offload_target(Gantry::sim-amd sim-amd)
gantry_add_offload_target(Gantry::offload ${GANTRY_OFFLOAD_ARCH})
