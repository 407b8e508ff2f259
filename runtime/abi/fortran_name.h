// The names that Flang gives to procedures and variables.
#pragma once

#include <string>
#include <string_view>

namespace gantry::abi {

/// `step` for _QMsolverFrunPstep, and `main` for _QQmain. Any other name comes back as it is.
std::string fortran_name(std::string_view symbol);

}  // namespace gantry::abi
