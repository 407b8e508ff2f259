# The gantry command and what it runs.

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

add_subdirectory(common)
add_subdirectory(gantry)
add_subdirectory(profile)
if(with_gpus)
  add_subdirectory(inspect)
  if(NOT GANTRY_SANITIZE)
    add_subdirectory(debug)
  endif()
else()
  # No test under ThreadSanitizer or an emulator uses these.
  set_target_properties(gantry_command gantry_profile gantry_report PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
