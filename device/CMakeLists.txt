# The runtime that runs on the GPU: bitcode for any processor of each vendor. Bitcode suits only the
# Clang that wrote it, so each of the releases 19, 22 and 23 that is installed builds its own.

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(REMOVE_ITEM sources for_simulator.cpp)
file(STRINGS compile_flags.txt flags)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS compile_flags.txt)

set(triples nvptx64-nvidia-cuda amdgcn-amd-amdhsa)
set(nvptx64-nvidia-cuda_flags -march= --cuda-feature=+ptx70)
set(amdgcn-amd-amdhsa_flags -Xclang -mcode-object-version=none)

# The functions below work for the `release`, `clang` and `triple` of their caller.

function(add_bitcode source output)
  cmake_path(GET source STEM name)
  set(text ${CMAKE_CURRENT_BINARY_DIR}/${release}/${triple}/${name}.ll)
  set(options --target=${triple} ${${triple}_flags} -nogpulib -emit-llvm)
  set(assembler ${clang})
  set(respell cat)
  if(release GREATER 22)  # See compiler/driver/link-newer-ir.
    set(assembler ${CMAKE_CXX_COMPILER})
    set(respell ${PROJECT_SOURCE_DIR}/compiler/driver/older-ir)
  endif()
  add_custom_command(OUTPUT ${output}
    COMMAND ${clang} ${options} ${flags} -O2 -flto -Werror -MD -MF ${text}.d -MT ${output}
            -I${PROJECT_SOURCE_DIR}/runtime -I${CMAKE_CURRENT_SOURCE_DIR}
            -isystem ${PROJECT_SOURCE_DIR}/include -S ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${text}
    # OpenMP's optimiser drops a call that is known to write only through its argument, if that is
    # a variable which it has moved to shared memory. So nothing may be known.
    COMMAND sed -i -e "/^\\^/d" -e "/^attributes/s/memory([^)]*)/memory(readwrite)/" ${text}
    COMMAND ${respell} < ${text} | ${assembler} ${options} -Qunused-arguments
            -Xclang -disable-llvm-passes -c -x ir - -o ${output}
    DEPENDS ${source} compile_flags.txt ${clang}
    DEPFILE ${text}.d
    COMMENT "Building ${source} for ${triple} with Clang ${release}"
    VERBATIM)
endfunction()

function(add_archive archive)
  add_custom_command(OUTPUT ${archive}
    COMMAND ${CMAKE_COMMAND} -E rm -f ${archive}
    COMMAND ${GANTRY_LLVM_TOOLS}/llvm-ar rcs ${archive} ${ARGN}
    DEPENDS ${ARGN}
    VERBATIM)
  set(outputs ${outputs} ${archive} PARENT_SCOPE)
endfunction()

function(add_device_runtime release clang)
  set(folder ${PROJECT_BINARY_DIR}/lib/gantry/clang-${release})
  set(work ${CMAKE_CURRENT_BINARY_DIR}/${release})
  if(NOT release EQUAL 22)
    list(FILTER sources EXCLUDE REGEX ^fortran/)  # Only Flang 22 is served.
  endif()
  foreach(triple IN LISTS triples)
    file(MAKE_DIRECTORY ${folder}/${triple} ${work}/${triple})
    set(members "")
    foreach(source IN LISTS sources)
      cmake_path(GET source STEM name)
      set(member ${work}/${triple}/${name}.o)
      add_bitcode(${source} ${member})
      list(APPEND members ${member})
      list(APPEND images --image=file=${member},triple=${triple},arch=generic,kind=openmp)
    endforeach()
    add_archive(${folder}/${triple}/libompdevice.a ${members})
    add_bitcode(for_simulator.cpp ${folder}/${triple}/for_simulator.o)
    list(APPEND outputs ${folder}/${triple}/for_simulator.o)
  endforeach()

  # Clang 19 looks for the same members inside an object for the host.
  if(release EQUAL 19)
    add_custom_command(OUTPUT ${work}/embedded.o
      COMMAND ${GANTRY_LLVM_TOOLS}/llvm-offload-binary ${images} -o ${work}/images
      COMMAND ${clang} -Xclang -fembed-offload-object=${work}/images -c -x c /dev/null
              -o ${work}/embedded.o
      DEPENDS ${outputs}
      VERBATIM)
    add_archive(${folder}/libomptarget.devicertl.a ${work}/embedded.o)
  endif()

  # Clang copies this file into every NVIDIA translation unit, state and all, so it has to be empty.
  set(empty ${folder}/nvptx64-nvidia-cuda/libomptarget-nvptx.bc)
  add_custom_command(OUTPUT ${empty}
    COMMAND ${clang} --target=nvptx64-nvidia-cuda -march= -nogpulib -emit-llvm -c -x c /dev/null
            -o ${empty}
    DEPENDS ${clang}
    VERBATIM)
  add_custom_target(device_runtime_${release} DEPENDS ${outputs} ${empty})
  add_dependencies(device_runtime device_runtime_${release})
endfunction()

add_custom_target(device_runtime ALL)
add_dependencies(prefix device_runtime)
add_device_runtime(22 ${CMAKE_CXX_COMPILER})
foreach(release IN ITEMS 19 23)
  if(NOT EXISTS "${GANTRY_CLANG_${release}}")
    unset(GANTRY_CLANG_${release} CACHE)
  endif()
  find_program(GANTRY_CLANG_${release} clang-${release})
  if(GANTRY_CLANG_${release})
    add_device_runtime(${release} ${GANTRY_CLANG_${release}})
  endif()
endforeach()
