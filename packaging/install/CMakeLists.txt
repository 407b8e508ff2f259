# What build systems, `man` and package managers look for, and the installation itself.

set(prefix ${PROJECT_BINARY_DIR})

include(CMakePackageConfigHelpers)
configure_file(GantryConfig.cmake ${prefix}/lib/cmake/Gantry/GantryConfig.cmake COPYONLY)
write_basic_package_version_file(${prefix}/lib/cmake/Gantry/GantryConfigVersion.cmake
  COMPATIBILITY SameMajorVersion)

add_custom_target(device_configs ALL)
add_dependencies(prefix device_configs)

# A pkg-config module, and the configuration file that it names, for what the wrapper does with ARGN.
function(add_module wrapper name config purpose)
  add_custom_command(OUTPUT ${prefix}/etc/${config}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/print-config ${prefix} ${wrapper} ${config} ${ARGN}
    DEPENDS gantry_driver print-config
    VERBATIM)
  target_sources(device_configs PRIVATE ${prefix}/etc/${config})
  configure_file(gantry.pc.in ${prefix}/lib/pkgconfig/${name}.pc @ONLY)
endfunction()

function(add_modules suffix config purpose)
  add_module(cc gantry${suffix} ${config} ${purpose} ${ARGN})
  add_module(fc gantry-fortran${suffix} fortran-${config} "in Fortran ${purpose}" ${ARGN})
endfunction()

add_modules("" host.cfg "on the host")
add_modules(-cpu cpu.cfg "for the CPU device" --offload-arch=cpu)
add_modules(-sim sim.cfg "for a simulated NVIDIA GPU" --offload-arch=sim)
add_modules(-sim-amd sim-amd.cfg "for a simulated AMD GPU" --offload-arch=sim-amd)
add_modules(-gpu gpu.cfg "for the GPUs that --offload-arch names" --offload-arch=sm_90)

configure_file(gantry.module.in ${prefix}/share/modulefiles/gantry/${PROJECT_VERSION} @ONLY)

set(manual ${prefix}/share/man/man1/gantry.1)
file(MAKE_DIRECTORY ${prefix}/share/man/man1)
add_custom_command(OUTPUT ${manual}
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/make-manual $<TARGET_FILE:gantry_command> ${manual}
  DEPENDS gantry_command make-manual gantry.1.in
  VERBATIM)
add_custom_target(manual ALL DEPENDS ${manual})
add_dependencies(prefix manual)
foreach(wrapper IN ITEMS cc c++ fc)
  file(CREATE_LINK gantry.1 ${prefix}/share/man/man1/gantry-${wrapper}.1 SYMBOLIC)
endforeach()

# The build tree already is an installation, with relative run paths only: installing is copying.
install(DIRECTORY ${prefix}/bin ${prefix}/etc ${prefix}/include ${prefix}/lib ${prefix}/share
        DESTINATION . USE_SOURCE_PERMISSIONS)
install(FILES ../../LICENSE ../../README.md DESTINATION share/doc/gantry)
install(DIRECTORY ../../docs ../../examples DESTINATION share/doc/gantry)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME gantry)
set(CPACK_PACKAGE_FILE_NAME gantry-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The Gantry authors")
set(CPACK_PACKAGE_DESCRIPTION
    "It replaces LLVM's libomp, libomptarget, GPU plugins and device runtime.")
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_SOURCE_DIR}/per_format.cmake)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-22, clang-tools-22, lld-22, llvm-22, libhwloc15")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "flang-22, libhsa-runtime64-1")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
