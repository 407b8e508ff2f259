# The compiler wrappers and the Clang configuration file.

execute_process(COMMAND ${CMAKE_CXX_COMPILER} ${cross_options} -dumpmachine
  OUTPUT_VARIABLE host_triple OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

set(executable OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

function(add_wrapper name driver_mode)
  configure_file(wrapper.in ${PROJECT_BINARY_DIR}/bin/${name} @ONLY FILE_PERMISSIONS ${executable})
endfunction()

add_wrapper(gantry-cc gcc)
add_wrapper(gantry-c++ g++)
add_wrapper(gantry-fc flang)

function(add_config release config)
  configure_file(gantry.cfg.in ${PROJECT_BINARY_DIR}/etc/${config} @ONLY)
endfunction()

if(with_gpus)
  set(more "
# The repairs of what Clang gets wrong. Host and device compilations both need both.
-fplugin=<CFGDIR>/../lib/gantry/clang-22/syntax-repairs.so
-fpass-plugin=<CFGDIR>/../lib/gantry/clang-22/repairs.so
")
endif()
add_config(22 gantry.cfg)

configure_file(any-clang.cfg ${PROJECT_BINARY_DIR}/etc/any-clang.cfg COPYONLY)
# Clang 16 to 19 link this for any device, though only a GPU needs anything in it.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/lib/gantry/link/libomptarget.devicertl.a
     CONTENT "!<arch>\n")
configure_file(link-sanitized-image ${PROJECT_BINARY_DIR}/lib/gantry/link-sanitized-image COPYONLY)

# Flang takes its version of PTX from a CUDA toolkit, and from no option. The simulator needs none, so
# it gets the least that passes for one: an assembler on PATH that is never run, and a version.
set(toolkit ${PROJECT_BINARY_DIR}/lib/gantry/flang/toolkit)
file(CONFIGURE OUTPUT ${toolkit}/bin/ptxas CONTENT "#!/bin/sh\nexit 1\n")
file(CHMOD ${toolkit}/bin/ptxas PERMISSIONS ${executable})
file(CONFIGURE OUTPUT ${toolkit}/include/cuda.h CONTENT "#define CUDA_VERSION 12000\n")
file(CONFIGURE OUTPUT ${toolkit}/nvvm/libdevice CONTENT "")

# The headers again, for -I, which Clang ignores for a folder that -isystem names too.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gantry/headers)
foreach(header IN ITEMS omp.h omp-tools.h ompx.h)
  file(CREATE_LINK ../../../include/${header} ${PROJECT_BINARY_DIR}/lib/gantry/headers/${header}
       SYMBOLIC)
endforeach()
