# gantry-cc, gantry-c++ and gantry-fc, which are one program, and Clang's configuration files.

set(prefix ${PROJECT_BINARY_DIR})
execute_process(COMMAND ${CMAKE_CXX_COMPILER} ${cross_options} -dumpmachine
  OUTPUT_VARIABLE host_triple OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

# It takes two files from the runtime and links none of it, because a project that fetches Gantry
# builds the driver while it configures.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/(main|list_images)\\.cpp$")
add_library(gantry_driver_parts STATIC ${sources} ${PROJECT_SOURCE_DIR}/runtime/base/file.cpp
                                       ${PROJECT_SOURCE_DIR}/runtime/base/subprocess.cpp)
target_link_libraries(gantry_driver_parts PUBLIC gantry_headers)
target_compile_definitions(gantry_driver_parts PRIVATE GANTRY_HOST_TRIPLE="${host_triple}"
                                                       GANTRY_LLVM_TOOLS="${GANTRY_LLVM_TOOLS}"
                                                       GANTRY_MULTIARCH="${CMAKE_LIBRARY_ARCHITECTURE}")
target_precompile_headers(gantry_driver_parts PRIVATE ${standard_headers} <filesystem> <fstream> <set>)
target_compile_options(gantry_driver_parts PRIVATE -O1 -fno-sanitize=all)

add_executable(gantry_driver main.cpp)
target_link_libraries(gantry_driver PRIVATE gantry_driver_parts)
target_compile_definitions(gantry_driver PRIVATE GANTRY_LLVM_TOOLS="${GANTRY_LLVM_TOOLS}")
target_compile_options(gantry_driver PRIVATE -O1 -fno-sanitize=all)
# Loading the C++ library would take longer than all the rest.
target_link_options(gantry_driver PRIVATE -static-libstdc++ -static-libgcc -fno-sanitize=all)
set_target_properties(gantry_driver PROPERTIES OUTPUT_NAME gantry-cc RUNTIME_OUTPUT_DIRECTORY ${prefix}/bin)
# Copies, so that each still knows its language when it is started through a link of any name.
foreach(name IN ITEMS gantry-c++ gantry-fc)
  add_custom_command(TARGET gantry_driver POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:gantry_driver> ${prefix}/bin/${name}
    BYPRODUCTS ${prefix}/bin/${name} VERBATIM)
endforeach()
add_dependencies(prefix gantry_driver)
if(CMAKE_CROSSCOMPILING)
  # It runs where the compiler does.
  set(for_this_machine --target=${CMAKE_HOST_SYSTEM_PROCESSOR}-linux-gnu --sysroot=/)
  target_compile_options(gantry_driver_parts PUBLIC ${for_this_machine})
  target_link_options(gantry_driver PRIVATE ${for_this_machine})
endif()

foreach(stand_in IN ITEMS link/clang-linker-wrapper simulator/llvm-offload-binary)
  cmake_path(GET stand_in PARENT_PATH folder)
  file(MAKE_DIRECTORY ${prefix}/lib/gantry/stand-ins/${folder})
  file(CREATE_LINK ../../../../bin/gantry-cc ${prefix}/lib/gantry/stand-ins/${stand_in} SYMBOLIC)
endforeach()

if(with_gpus)
  add_executable(gantry_list_images list_images.cpp)
  target_link_libraries(gantry_list_images PRIVATE gantry_headers llvm_api ${llvm_library})
  target_link_options(gantry_list_images PRIVATE -fno-sanitize=all)
  set_target_properties(gantry_list_images PROPERTIES
    OUTPUT_NAME gantry-list-images
    RUNTIME_OUTPUT_DIRECTORY ${prefix}/lib/gantry
    INSTALL_RPATH ${llvm_library_directory})
  add_dependencies(prefix gantry_list_images)
endif()

configure_file(gantry.cfg.in ${prefix}/etc/gantry.cfg @ONLY)
configure_file(devices.cfg ${prefix}/etc/devices.cfg COPYONLY)
configure_file(any-clang.cfg ${prefix}/etc/any-clang.cfg COPYONLY)
configure_file(for-ccache.h.in ${prefix}/lib/gantry/for-ccache.h COPYONLY)
configure_file(link-sanitized-image ${prefix}/lib/gantry/link-sanitized-image COPYONLY)
# Clang 16 to 19 link this for any device, though only a GPU needs anything in it.
file(CONFIGURE OUTPUT ${prefix}/lib/gantry/link/libomptarget.devicertl.a CONTENT "!<arch>\n")

# The headers again, for -I, which Clang ignores for a folder that -isystem names too.
file(MAKE_DIRECTORY ${prefix}/lib/gantry/headers)
foreach(header IN ITEMS omp.h omp-tools.h ompx.h)
  file(CREATE_LINK ../../../include/${header} ${prefix}/lib/gantry/headers/${header} SYMBOLIC)
endforeach()
