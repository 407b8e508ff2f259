# Gantry inside another project, through FetchContent or add_subdirectory. It gets a build of its
# own, so that project's compiler, flags and names do not matter.

set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
set(cmake ${CMAKE_COMMAND} -E env --unset=CXXFLAGS --unset=LDFLAGS --unset=CMAKE_TOOLCHAIN_FILE
          ${CMAKE_COMMAND})
execute_process(COMMAND ${cmake} --preset default -B ${prefix} -DGANTRY_TESTS=OFF
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} OUTPUT_QUIET RESULT_VARIABLE failure)
if(failure)
  message(FATAL_ERROR "gantry: cannot configure. To install what it needs, run:\n"
                      "  ${CMAKE_CURRENT_SOURCE_DIR}/scripts/setup build")
endif()

# The targets' options come from the driver, so that much is built now.
execute_process(COMMAND ${cmake} --build ${prefix} --target gantry_driver OUTPUT_QUIET
                COMMAND_ERROR_IS_FATAL ANY)

add_custom_target(gantry_build COMMAND ${cmake} --build ${prefix} --target prefix
  COMMENT "Building Gantry" USES_TERMINAL VERBATIM)
include(${prefix}/lib/cmake/Gantry/GantryConfig.cmake)
if(NOT TARGET Gantry::command)
  message(FATAL_ERROR ${Gantry_NOT_FOUND_MESSAGE})
endif()
add_dependencies(Gantry::command gantry_build)
