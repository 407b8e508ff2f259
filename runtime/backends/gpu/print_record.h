// Turns a kernel's call of printf into text.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace gantry::gpu {

/// `words` follow an abi::device::PrintRecord. A kernel may have damaged them.
std::string format_record(std::span<const uint64_t> words);

/// The same for a call that is under way on the simulator, with its arguments in a struct.
std::string format_call(const char* format, const void* arguments);

}  // namespace gantry::gpu
