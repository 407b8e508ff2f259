# The runtime that runs on the GPU: bitcode for any processor of each vendor. Bitcode suits only the
# release of Clang that wrote it, which is 22.

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(REMOVE_ITEM sources for_simulator.cpp)
file(STRINGS compile_flags.txt flags)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS compile_flags.txt)

set(triples nvptx64-nvidia-cuda amdgcn-amd-amdhsa)
set(nvptx64-nvidia-cuda_flags -march= --cuda-feature=+ptx70)
set(amdgcn-amd-amdhsa_flags -Xclang -mcode-object-version=none)

set(clang ${CMAKE_CXX_COMPILER})
set(folder ${PROJECT_BINARY_DIR}/lib/gantry/clang-22)
set(work ${CMAKE_CURRENT_BINARY_DIR}/22)

function(add_bitcode triple source output)
  cmake_path(GET source STEM name)
  set(text ${work}/${triple}/${name}.ll)
  set(options --target=${triple} ${${triple}_flags} -nogpulib -emit-llvm)
  add_custom_command(OUTPUT ${output}
    COMMAND ${clang} ${options} ${flags} -O2 -flto -Werror -MD -MF ${text}.d -MT ${output}
            -I${PROJECT_SOURCE_DIR}/runtime -I${CMAKE_CURRENT_SOURCE_DIR}
            -isystem ${PROJECT_SOURCE_DIR}/include -S ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${text}
    # OpenMP's optimiser drops a call that is known to write only through its argument, if that is
    # a variable which it has moved to shared memory. So nothing may be known.
    COMMAND sed -i -e "/^\\^/d" -e "/^attributes/s/memory([^)]*)/memory(readwrite)/" ${text}
    COMMAND cat < ${text} | ${clang} ${options} -Qunused-arguments
            -Xclang -disable-llvm-passes -c -x ir - -o ${output}
    DEPENDS ${source} compile_flags.txt ${clang}
    DEPFILE ${text}.d
    COMMENT "Building ${source} for ${triple}"
    VERBATIM)
endfunction()

foreach(triple IN LISTS triples)
  file(MAKE_DIRECTORY ${folder}/${triple} ${work}/${triple})
  set(members "")
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_bitcode(${triple} ${source} ${work}/${triple}/${name}.o)
    list(APPEND members ${work}/${triple}/${name}.o)
  endforeach()
  set(archive ${folder}/${triple}/libompdevice.a)
  add_custom_command(OUTPUT ${archive}
    COMMAND ${CMAKE_COMMAND} -E rm -f ${archive}
    COMMAND ${GANTRY_LLVM_TOOLS}/llvm-ar rcs ${archive} ${members}
    DEPENDS ${members}
    VERBATIM)
  add_bitcode(${triple} for_simulator.cpp ${folder}/${triple}/for_simulator.o)
  list(APPEND outputs ${archive} ${folder}/${triple}/for_simulator.o)
endforeach()

# Clang copies this file into every NVIDIA translation unit, state and all, so it has to be empty.
set(empty ${folder}/nvptx64-nvidia-cuda/libomptarget-nvptx.bc)
add_custom_command(OUTPUT ${empty}
  COMMAND ${clang} --target=nvptx64-nvidia-cuda -march= -nogpulib -emit-llvm -c -x c /dev/null
          -o ${empty}
  DEPENDS ${clang}
  VERBATIM)

add_custom_target(device_runtime ALL DEPENDS ${outputs} ${empty})
add_dependencies(prefix device_runtime)
