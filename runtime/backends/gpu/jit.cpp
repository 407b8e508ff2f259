#include "backends/gpu/jit.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>
#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include <algorithm>
#include <array>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <optional>

#include "backends/gpu/code_cache.h"
#include "base/diagnostics.h"
#include "base/file.h"
#include "base/subprocess.h"
#include "base/text.h"

namespace gantry::gpu {
namespace {

/// The loader's record of it is absolute, even if the program has since changed directory.
std::string library_directory() {
  Dl_info symbol{};
  link_map* object = nullptr;
  dladdr1(reinterpret_cast<void*>(&compile), &symbol, reinterpret_cast<void**>(&object),
          RTLD_DL_LINKMAP);
  std::string path(PATH_MAX, '\0');
  if (*object->l_name != '\0') {
    dlinfo(object, RTLD_DI_ORIGIN, path.data());
    return path.substr(0, path.find('\0'));
  }
  path.resize(std::max<ssize_t>(readlink("/proc/self/exe", path.data(), path.size()), 0));
  return path.substr(0, path.rfind('/')) + "/../lib";
}

/// Simulated kernels use fused multiply-add where the host has it, as every GPU does.
const char* host_processor() {
#if defined(__x86_64__)
  // The compiler's builtin would probe the processor in every program.
  const auto has = [](unsigned leaf, size_t word, unsigned bits) {
    std::array<unsigned, 4> words{};
    __get_cpuid_count(leaf, 0, words.data(), &words[1], &words[2], &words[3]);
    return (words[word] & bits) == bits;
  };
  constexpr unsigned kExtendedLeaf = 0x80000001;
  static const bool is_version_3 =
      has(1, 2, bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C | bit_MOVBE) &&
      has(7, 1, bit_AVX2 | bit_BMI | bit_BMI2) && has(kExtendedLeaf, 2, bit_LZCNT);
  return is_version_3 ? "x86-64-v3" : "x86-64";
#else
  return "generic";
#endif
}

/// All that the result depends on.
std::string key_for(std::span<const std::string> command, backend::Image ir) {
  std::string key;
  for (const std::string& word : command.subspan(1)) key += word + '\n';
  for (const char* name : {"gantry-jit", "sim-builtins.bc"}) {
    struct stat file{};
    stat(installed_file(name).c_str(), &file);
    key += base::format("%ld %ld.%ld\n", file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
  }
  for (const char* toolkit : {"CUDA_HOME", "ROCM_PATH"}) {
    const char* root = std::getenv(toolkit);
    key += base::format("%s\n", root != nullptr ? root : "");
  }
  return key.append(reinterpret_cast<const char*>(ir.data()), ir.size());
}

void explain_wait() { base::note("compiling the kernels; later runs will find them in the cache"); }

base::Status failure_of(const base::Finished& tool, const std::string& path) {
  if (tool.start_error != 0)
    return base::Status::error("cannot run " + path + ": " +
                               base::describe_file_error(tool.start_error));
  if (tool.signal == SIGXFSZ) return base::Status::error(base::describe_file_error(EFBIG));
  if (tool.signal != 0) {
    return base::Status::error(
        base::format("gantry-jit died while compiling it (%s). Its IR may "
                     "be damaged",
                     strsignal(tool.signal)));
  }
  if (tool.status == 0 && !tool.output.empty()) return {};
  // LLVM may have printed warnings before the tool's own message.
  constexpr std::string_view kPrefix = "gantry: ";
  const size_t message = tool.errors.rfind(kPrefix);
  const std::string reason = message == std::string::npos
                                 ? "gantry-jit failed: " + tool.errors
                                 : tool.errors.substr(message + kPrefix.size());
  return base::Status::error(reason.substr(0, reason.find_last_not_of('\n') + 1));
}

}  // namespace

std::string installed_file(std::string_view name) {
  return (library_directory() + "/gantry/").append(name);
}

base::Status compile(backend::Image ir, std::string_view target, std::vector<std::byte>& code) {
  std::vector<std::string> command{installed_file("gantry-jit")};
  for (std::string_view rest = target; !rest.empty();)
    command.emplace_back(base::take_until(rest, ' '));
  if (target == "sim" || target == "check" || target == "count")
    command.emplace_back(host_processor());
  const CodeCache cache(CodeCache::usual_directory());
  const std::string key = key_for(command, ir);
  std::optional<std::string> result = cache.find(key);
  if (!result) {
    base::Finished tool =
        base::run_program(command, ir, isatty(STDERR_FILENO) == 1 ? explain_wait : nullptr);
    if (base::Status status = failure_of(tool, command.front()); !status.ok()) return status;
    cache.store(key, result.emplace(std::move(tool.output)));
  }
  const std::span<const std::byte> bytes = std::as_bytes(std::span(*result));
  code.assign(bytes.begin(), bytes.end());
  return {};
}

}  // namespace gantry::gpu
