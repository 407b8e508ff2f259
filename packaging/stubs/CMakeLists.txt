# The libraries that existing programs ask for, and the files that -lomp and -lomptarget find.

set(compat_dir ${PROJECT_BINARY_DIR}/lib/gantry/compat)
# Apart from the stubs, because the loader must never take a linker script for a library.
set(link_dir ${PROJECT_BINARY_DIR}/lib/gantry/link)
file(MAKE_DIRECTORY ${compat_dir})

include(OpenAcc.cmake)
set(stub_map ${CMAKE_CURRENT_BINARY_DIR}/stub.map)
set(openacc_map ${CMAKE_CURRENT_BINARY_DIR}/openacc.map)
set(openacc_script ${CMAKE_CURRENT_BINARY_DIR}/openacc.ld)
file(GENERATE OUTPUT ${stub_map} CONTENT
  "VERSION { global: gantry_stub_*; local: *; };\nVERS1.0 {};\n${version_nodes}")
file(GENERATE OUTPUT ${openacc_map} CONTENT "${openacc_nodes}")
file(GENERATE OUTPUT ${openacc_script} CONTENT "${openacc_aliases}")

add_custom_target(stubs)

# A library in compat_dir with no code, every symbol version, and a dependency on libgantry.so.
function(add_stub target soname)
  add_library(${target}_stub SHARED stub.cpp)
  add_dependencies(stubs ${target}_stub)
  target_compile_definitions(${target}_stub PRIVATE GANTRY_STUB_MARKER=gantry_stub_${target})
  target_compile_options(${target}_stub PRIVATE -fno-sanitize=all)
  target_link_libraries(${target}_stub PRIVATE gantry)
  # Two segments and no constructor: each mapping costs start-up time.
  target_link_options(${target}_stub PRIVATE -nostdlib LINKER:--no-as-needed
                      LINKER:--version-script=${stub_map} LINKER:--no-rosegment LINKER:-z,norelro)
  # `gantry run` preloads the name gantry-SONAME where it cannot give a path. Python's threadpoolctl
  # counts runtimes by the names of real files, so only one has its soname, and the others need it.
  if(target STREQUAL omp)
    set(file ${soname})
    set(link gantry-${soname})
  else()
    set(file gantry-${soname})
    set(link ${soname})
    if(NOT target MATCHES omptarget)
      target_link_libraries(${target}_stub PRIVATE omp_stub)
    endif()
  endif()
  file(CREATE_LINK ${file} ${compat_dir}/${link} SYMBOLIC)
  target_link_options(${target}_stub PRIVATE LINKER:-soname,${soname})
  set_target_properties(${target}_stub PROPERTIES
    PREFIX "" OUTPUT_NAME ${file} SUFFIX "" NO_SONAME ON
    LIBRARY_OUTPUT_DIRECTORY ${compat_dir}
    LINK_DEPENDS ${stub_map}
    INSTALL_RPATH "$ORIGIN/../..;$ORIGIN")
  set_property(TARGET stubs APPEND PROPERTY GANTRY_SONAMES "\"${soname}\"")
endfunction()

# The wrappers link these three.
add_stub(omp libomp.so.5)
add_stub(omptarget libomptarget.so.22.1)
add_stub(gomp libgomp.so.1)
target_sources(gomp_stub PRIVATE refuse_openacc.cpp)
target_link_options(gomp_stub PRIVATE ${openacc_script} LINKER:--version-script=${openacc_map})

add_stub(unversioned_omp libomp.so)
add_stub(iomp libiomp5.so)
add_stub(omptarget14 libomptarget.so)
foreach(release IN ITEMS 15 16 17 18.1 19.1 20.1 21.1 23.1)
  string(REGEX MATCH "^[0-9]+" major ${release})
  add_stub(omptarget${major} libomptarget.so.${release})
endforeach()

configure_file(link_script.ld ${link_dir}/libomp.so COPYONLY)
configure_file(link_script.ld ${link_dir}/libomptarget.so COPYONLY)

add_custom_command(OUTPUT ${link_dir}/keep_stubs.o
  COMMAND ${CMAKE_CXX_COMPILER} ${cross_options} -c ${CMAKE_CURRENT_SOURCE_DIR}/keep_stubs.s
          -o ${link_dir}/keep_stubs.o
  DEPENDS keep_stubs.s
  VERBATIM)
add_custom_target(keep_stubs ALL DEPENDS ${link_dir}/keep_stubs.o)
add_dependencies(prefix stubs keep_stubs)
