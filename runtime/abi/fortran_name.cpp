#include "abi/fortran_name.h"

namespace gantry::abi {

// Each part follows a capital, and the parts themselves are in lower case.
std::string fortran_name(std::string_view symbol) {
  if (!symbol.starts_with("_Q")) return std::string(symbol);
  symbol = symbol.substr(0, symbol.find('.'));
  return std::string(symbol.substr(symbol.find_last_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ") + 1));
}

}  // namespace gantry::abi
