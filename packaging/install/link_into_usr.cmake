# Makes the staged /usr/lib/gantry of a .deb visible to the shell, man, CMake and pkg-config.

set(usr ${CPACK_TEMPORARY_DIRECTORY}/usr)
set(prefix ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX})

file(RENAME ${prefix}/share ${usr}/share)
file(COPY_FILE ${usr}/share/doc/gantry/LICENSE ${usr}/share/doc/gantry/copyright)

file(MAKE_DIRECTORY ${usr}/bin ${usr}/lib/cmake)
file(GLOB programs RELATIVE ${prefix} ${prefix}/bin/*)
foreach(program IN LISTS programs)
  file(CREATE_LINK ../lib/gantry/${program} ${usr}/${program} SYMBOLIC)
endforeach()
file(CREATE_LINK ../gantry/lib/cmake/Gantry ${usr}/lib/cmake/Gantry SYMBOLIC)

# pkg-config would take a link's own folder for that of the file.
file(GLOB modules RELATIVE ${prefix} ${prefix}/lib/pkgconfig/*)
foreach(module IN LISTS modules)
  file(READ ${prefix}/${module} text)
  string(REPLACE [[${pcfiledir}/../..]] ${CPACK_PACKAGING_INSTALL_PREFIX} text "${text}")
  file(WRITE ${usr}/${module} "${text}")
endforeach()
