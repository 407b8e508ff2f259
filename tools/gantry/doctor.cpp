#include "doctor.h"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>

#include "base/subprocess.h"
#include "entry/device_report.h"
#include "tools/common/exit_status.h"
#include "tools/common/program.h"

namespace gantry::command {
namespace {

constexpr const char* kSeconds = "120";

// Stock Clang gets this section of run-time length wrong on a GPU, and stock Flang the whole array,
// so the right answer also shows that the repairs are in force.
constexpr const char* kC = R"(int main(int count, char** words) {
  int sums[3] = {0}, n = count + 2;
#pragma omp target teams distribute parallel for reduction(+ : sums[0 : n])
  for (int i = 0; i < 300; ++i) sums[i % 3] += i;
  return sums[0] != 14850 || sums[2] != 15050;
}
)";
constexpr const char* kFortran = R"(integer :: i, sums(3)
sums = 0
!$omp target teams distribute parallel do reduction(+: sums) map(tofrom: sums)
do i = 0, 299
  sums(mod(i, 3) + 1) = sums(mod(i, 3) + 1) + i
end do
if (any(sums /= [14850, 14950, 15050])) stop 1
end
)";

struct Language {
  const char* name;
  const char* driver;
  const char* file;
  const char* program;
  const char* remedy;  ///< If its compiler is missing.
};

constexpr const char* kGetClang =
    "Install Clang 22: 'clang-22' on Debian, 'clangxx' from conda-forge.";
constexpr auto kLanguages = std::to_array<Language>({
    {"C", "bin/gantry-cc", "doctor.c", kC, kGetClang},
    {"C++", "bin/gantry-c++", "doctor.cpp", kC, kGetClang},
    {"Fortran", "bin/gantry-fc", "doctor.f90", kFortran,
     "Install Flang 22 with the headers of Flang and MLIR, and build Gantry again: 'flang-22', "
     "'libflang-22-dev' and 'libmlir-22-dev' on Debian; 'flang', 'flang-rt_linux-64' and 'mlir' "
     "from conda-forge."},
});

class Doctor {
 public:
  explicit Doctor(std::filesystem::path folder) : folder_(std::move(folder)) {}

  int examine() {
    gantry_visit_devices([](const entry::DeviceReport* device,
                            void* self) { static_cast<Doctor*>(self)->note(*device); },
                         this);
    for (const Language& language : kLanguages) examine(language);
    if (!exists(installed("lib/gantry/libgantry-mpi.so")))
      say(Style::kWarning, "missing", "Devices over MPI",
          "Install an MPI library, and build Gantry again.");
    return has_failed_ ? 1 : 0;
  }

 private:
  void say(Style style, const char* verdict, const std::string& subject,
           const std::string& detail = "") const {
    fmt::print("{} {}{}{}\n", palette_.paint(style, fmt::format("{:<7}", verdict)), subject,
               detail.empty() ? "" : ": ", printable(detail));
    std::fflush(stdout);
  }

  void note(const entry::DeviceReport& device) {
    const std::string backend = device.backend;
    if (backend != "cuda" && backend != "hsa") return;
    if (device.number >= 0) {
      has_gpu_ = true;
    } else {
      say(Style::kWarning, "missing", backend == "cuda" ? "NVIDIA GPUs" : "AMD GPUs",
          device.description);
    }
  }

  /// Why the command failed, or nothing.
  static std::string failure_of(std::vector<std::string> command) {
    command.insert(command.begin(), {"timeout", kSeconds});
    const base::Finished finished = base::run_program(command, {});
    if (finished.start_error != 0)
      return fmt::format("cannot run 'timeout': {}", std::strerror(finished.start_error));
    if (finished.status == 0 && finished.signal == 0) return "";
    if (!finished.errors.empty()) return finished.errors.substr(0, finished.errors.find('\n'));
    return fmt::format("it ended with status {} and signal {}", finished.status, finished.signal);
  }

  void examine(const Language& language) {
    const std::string driver = installed(language.driver);
    const bool is_fortran = language.program == kFortran;
    if (!failure_of({driver, "--version"}).empty() ||
        (is_fortran && !exists(installed("lib/gantry/flang/plugin.so")))) {
      has_failed_ |= !is_fortran;
      return say(Style::kWarning, "missing", language.name, language.remedy);
    }
    const std::string source = folder_ / language.file;
    const std::string program = folder_ / "doctor";
    std::ofstream(source) << language.program;
    std::vector<std::string> devices{"cpu", "sim", "sim-amd"};
    if (has_gpu_) devices.emplace_back("native");
    for (const std::string& device : devices) {
      const std::string subject =
          fmt::format("{} on {}", language.name, device == "native" ? "the GPU" : device);
      std::string step = "the build failed";
      std::string failure = failure_of(
          {driver, "-O2", "-fopenmp", "--offload-arch=" + device, source, "-o", program});
      if (failure.empty()) {
        step = "the run failed";
        failure = failure_of({"env", "OMP_TARGET_OFFLOAD=mandatory", program});
      }
      has_failed_ |= !failure.empty();
      failure.empty() ? say(Style::kGood, "ok", subject)
                      : say(Style::kError, "FAILED", subject, fmt::format("{}: {}", step, failure));
    }
  }

  std::filesystem::path folder_;
  Palette palette_{stdout};
  bool has_gpu_ = false;
  bool has_failed_ = false;
};

}  // namespace

int run_doctor() {
  // These would put every program on one device.
  unsetenv("GANTRY_OFFLOAD_ARCH");
  unsetenv("GANTRY_DEVICES");
  std::string folder = std::filesystem::temp_directory_path() / "gantry-doctor-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr)
    return give_up(Failure::kGeneral,
                   fmt::format("cannot make '{}': {}.", folder, std::strerror(errno)));
  const int status = Doctor(folder).examine();
  std::filesystem::remove_all(folder);
  return status;
}

}  // namespace gantry::command
