# The only code that links MPI. Without an MPI library, Gantry has no remote devices and says so.

set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "The C interface is enough")
find_package(MPI COMPONENTS CXX)
if(NOT MPI_CXX_FOUND)
  return()
endif()

add_library(gantry-mpi MODULE main_thread.cpp transport.cpp)
target_compile_options(gantry-mpi PRIVATE -fno-exceptions -fno-rtti -fvisibility=hidden)
target_link_libraries(gantry-mpi PRIVATE gantry_headers MPI::MPI_CXX)
target_link_options(gantry-mpi PRIVATE -static-libstdc++ -static-libgcc LINKER:--exclude-libs=ALL)

add_library(gantry-mpi-guard MODULE guard.cpp)

set_target_properties(gantry-mpi gantry-mpi-guard PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gantry
  INSTALL_RPATH_USE_LINK_PATH ON)
add_dependencies(prefix gantry-mpi gantry-mpi-guard)
