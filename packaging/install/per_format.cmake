# CPack reads this once for each format.

if(CPACK_GENERATOR STREQUAL "DEB")
  # Not /usr, since the configuration file puts PREFIX/include before the system's headers.
  set(CPACK_PACKAGING_INSTALL_PREFIX /usr/lib/gantry)
  set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/link_into_usr.cmake)
endif()
