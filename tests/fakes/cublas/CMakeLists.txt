# Stands in for each library under the name and the symbol version that the toolkit's has.
foreach(library IN ITEMS cublas cudart)
  file(GLOB real ${GANTRY_CUDA_HEADERS}/../lib64/lib${library}.so.[0-9][0-9])
  string(REGEX MATCH "[0-9]+$" version "${real}")
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${library}.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "lib${library}.so.${version} { global: cu*; };")
  add_library(fake_${library} SHARED library.cpp)
  target_include_directories(fake_${library} SYSTEM PRIVATE ${GANTRY_CUDA_HEADERS})
  target_link_libraries(fake_${library} PRIVATE fake_cuda)
  target_link_options(fake_${library} PRIVATE LINKER:--version-script=${script})
  set_target_properties(fake_${library} PROPERTIES
    OUTPUT_NAME ${library} SOVERSION ${version} CXX_VISIBILITY_PRESET default
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()
