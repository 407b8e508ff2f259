#include "compiler/driver/find_devices.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "base/file.h"
#include "compiler/driver/config_files.h"
#include "compiler/driver/link_inputs.h"
#include "compiler/driver/response_files.h"

namespace gantry::driver {
namespace {

bool is_open(const Device& device) {
  return device.vendor != Vendor::kHost && device.processor.empty();
}

/// The words that the compiler will give the linker, as far as they name inputs.
Words linker_words(const Request& request) {
  Words words;
  for (const Argument& argument : request.arguments) {
    if (argument[0].starts_with("-Wl,"))
      append(words, split(argument[0].substr(std::strlen("-Wl,")), ","));
    else if (matches(argument[0], "-Xlinker --"))
      words.insert(words.end(), argument.begin() + 1, argument.end());
    else if (argument.size() == 1 || matches(argument[0], "-l -L"))
      append(words, argument);
  }
  for (const std::string& folder : split(variable("LIBRARY_PATH"), ":"))
    words.push_back("-L" + folder);
  append(words, {"-L/usr/lib/" GANTRY_MULTIARCH, "-L/usr/lib", "-L/usr/local/lib"});
  return expand_response_files(words);
}

/// ELF and bitcode files both spell out the name of the section for device code. Searching for it
/// spares a link of host code the time that LLVM takes to load.
bool may_hold_device_code(const Path& path) {
  constexpr std::string_view kSection = ".llvm.offloading";
  const base::File file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  const size_t size = file_size(path);
  void* bytes = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.descriptor(), 0);
  if (bytes == MAP_FAILED) return true;
  const bool is_thin = std::string_view(static_cast<char*>(bytes), size).starts_with("!<thin>");
  const bool may = is_thin || memmem(bytes, size, kSection.data(), kSection.size()) != nullptr;
  munmap(bytes, size);
  return may;
}

Devices devices_of_inputs(const Request& request, const Path& prefix) {
  std::set<Path> files;
  for (const LinkInput& input : find_link_inputs(linker_words(request))) files.insert(input.file);
  Words command{prefix / "lib/gantry/gantry-list-images"};
  for (const Path& file : files)
    if (may_hold_device_code(file)) command.push_back(file);
  if (command.size() == 1) return {};

  const std::optional<std::string> listing = output_of(within_size_limit(command));
  if (!listing) {
    throw Refusal("cannot tell which devices '" + command[1] +
                  "' is for. Link it with the --offload-arch that it was compiled with.");
  }
  Devices devices;
  for (const std::string& line : split(*listing, "\n")) {
    const Words fields = split(line, " ");  // The triple, the processor, and what runs the code.
    const std::optional<Vendor> vendor = vendor_of(fields.at(0));
    if (vendor == Vendor::kHost)
      devices.insert({*vendor});
    else if (vendor)
      devices.insert({*vendor, fields.at(1), /*is_simulated=*/fields.at(2) == "simulator"});
  }
  const auto simulators = std::ranges::count_if(devices, &Device::is_simulated);
  if (simulators > 0 && simulators < std::ssize(devices)) {
    Words names;
    for (const Device& device : devices) names.push_back(name_of(device));
    throw Refusal("the objects and archives of this link were compiled for " +
                  join(names, " and ") +
                  ", and a simulator combines with no other device. Compile them all alike.");
  }
  return devices;
}

Devices gpus_of_this_machine(const Compiler& compiler) {
  // The compiler knows where its own tool is, and that one asks both vendors' drivers.
  const Words tool =
      split(output_of({compiler.path, "-print-prog-name=offload-arch"}).value_or(""), "\n");
  const std::string names = tool.empty() ? "" : output_of(tool).value_or("");
  return split(names, "\n").empty() ? Devices{} : parse_devices(names, "this machine's GPU");
}

void close_open_devices(Request& request, const Compiler& compiler) {
  Devices found;
  for (const Device& gpu : gpus_of_this_machine(compiler))
    if (request.devices.contains({gpu.vendor})) found.insert(gpu);
  if (found.empty()) {
    throw Refusal(
        "the options ask for the GPU in this machine, and there is none of that kind. Name "
        "one, as in --offload-arch=sm_90, or set GANTRY_OFFLOAD_ARCH=sim to simulate it.");
  }
  std::erase_if(request.devices, is_open);
  request.devices.merge(found);
}

}  // namespace

void find_devices(Request& request, const Compiler& compiler, const Path& prefix) {
  if (!request.uses_openmp || request.has_other_devices) return;
  if (request.links() && std::ranges::all_of(request.devices, is_open) &&
      !config_names_devices(request)) {
    if (Devices compiled = devices_of_inputs(request, prefix); !compiled.empty())
      request.devices = std::move(compiled);
  }
  if (std::ranges::any_of(request.devices, is_open)) close_open_devices(request, compiler);
}

}  // namespace gantry::driver
