# What the command, the other tools and the unit tests share.

add_library(gantry_command_parts STATIC program.cpp terminal.cpp)
target_link_libraries(gantry_command_parts PUBLIC gantry_core fmt::fmt nlohmann_json::nlohmann_json)

get_target_property(sonames stubs GANTRY_SONAMES)
list(JOIN sonames "," sonames)
set_property(SOURCE program.cpp APPEND PROPERTY COMPILE_DEFINITIONS GANTRY_STUBS=${sonames})
