#include "tools/debug/stopped_program.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <stdexcept>
#include <utility>

#include "base/symbolizer.h"

namespace gantry::debug {
namespace {

constexpr size_t kMostFrames = 256;

// With no way to find separate debug information, the library never asks a server for it.
int find_no_debug_file(Dwfl_Module* /*module*/, void** /*data*/, const char* /*name*/,
                       Dwarf_Addr /*base*/, const char* /*file*/, const char* /*link*/,
                       GElf_Word /*checksum*/, char** /*found*/) {
  return -1;
}

constexpr Dwfl_Callbacks kCallbacks{.find_elf = dwfl_linux_proc_find_elf,
                                    .find_debuginfo = find_no_debug_file};

/// Copies from the part of a loaded segment that is in the file.
bool read_segment(Elf* file, uintptr_t address, std::span<std::byte> copy) {
  size_t size = 0;
  const char* image = elf_rawfile(file, &size);
  GElf_Phdr segment{};
  for (int i = 0; gelf_getphdr(file, i, &segment) != nullptr; ++i) {
    const uint64_t offset = address - segment.p_vaddr;
    if (segment.p_type != PT_LOAD || offset >= segment.p_filesz ||
        offset + copy.size() > segment.p_filesz)
      continue;
    if (segment.p_offset > size || offset + copy.size() > size - segment.p_offset) return false;
    std::memcpy(copy.data(), image + segment.p_offset + offset, copy.size());
    return true;
  }
  return false;
}

std::string name_of(Dwfl_Module* module) {
  const char* file = nullptr;
  const char* name =
      dwfl_module_info(module, nullptr, nullptr, nullptr, nullptr, nullptr, &file, nullptr);
  if (file != nullptr) return file;
  return name != nullptr ? name : "";
}

}  // namespace

StoppedProgram::StoppedProgram(pid_t process) : session_(dwfl_begin(&kCallbacks)) {
  stop_threads(process);
  // The main thread may have ended, and its folder then shows no memory.
  const pid_t live = held_.begin()->first;
  file_ = open(fmt::format("/proc/{}/mem", live).c_str(), O_RDONLY | O_CLOEXEC);
  if (dwfl_linux_proc_report(session_, live) != 0 ||
      dwfl_report_end(session_, nullptr, nullptr) != 0 ||
      dwfl_linux_proc_attach(session_, live, /*assume_ptrace_stopped=*/true) != 0)
    throw std::runtime_error(fmt::format("cannot read process {}: {}.", process, dwfl_errmsg(-1)));
}

StoppedProgram::StoppedProgram(const std::string& core_file)
    : session_(dwfl_begin(&kCallbacks)), file_(open(core_file.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (file_ < 0)
    throw std::runtime_error(fmt::format("cannot open '{}': {}.", core_file, std::strerror(errno)));
  core_ = elf_begin(file_, ELF_C_READ_MMAP, nullptr);
  GElf_Ehdr header{};
  if (gelf_getehdr(core_, &header) == nullptr || header.e_type != ET_CORE)
    throw std::runtime_error(fmt::format("'{}' is not a core file.", core_file));
  if (dwfl_core_file_report(session_, core_, nullptr) < 0 ||
      dwfl_report_end(session_, nullptr, nullptr) != 0 ||
      dwfl_core_file_attach(session_, core_) < 0)
    throw std::runtime_error(fmt::format("cannot read '{}': {}.", core_file, dwfl_errmsg(-1)));
}

StoppedProgram::~StoppedProgram() {
  resume();
  dwfl_end(session_);
  elf_end(core_);
  close(file_);
}

void StoppedProgram::stop_threads(pid_t process) {
  int error = ESRCH;
  // A thread may start another until it has been stopped.
  for (size_t before = SIZE_MAX; std::exchange(before, held_.size()) != held_.size();) {
    std::error_code gone;
    for (const auto& entry :
         std::filesystem::directory_iterator(fmt::format("/proc/{}/task", process), gone)) {
      const pid_t thread = std::stoi(entry.path().filename());
      if (held_.contains(thread)) continue;
      int status = 0;
      if (ptrace(PTRACE_SEIZE, thread, 0, 0) != 0 || ptrace(PTRACE_INTERRUPT, thread, 0, 0) != 0) {
        error = errno;
      } else if (waitpid(thread, &status, __WALL) == thread && WIFSTOPPED(status)) {
        held_[thread] = status >> 16 == PTRACE_EVENT_STOP ? 0 : WSTOPSIG(status);
      }
    }
  }
  if (!held_.empty()) return;
  if (error == ESRCH) throw std::runtime_error(fmt::format("there is no process {}.", process));
  throw std::runtime_error(fmt::format(
      "cannot stop process {0}: {1}. It may be in a debugger, or the system may forbid this. "
      "'kill -ABRT {0}' ends it with a core file, which 'gantry where' reads too.",
      process, std::strerror(error)));
}

void StoppedProgram::resume() {
  for (const auto& [thread, signal] : std::exchange(held_, {}))
    ptrace(PTRACE_DETACH, thread, 0, signal);
}

std::map<pid_t, std::vector<uintptr_t>> StoppedProgram::stacks() const {
  std::map<pid_t, std::vector<uintptr_t>> all;
  static constexpr auto kAddFrame = [](Dwfl_Frame* frame, void* context) -> int {
    auto& stack = *static_cast<std::vector<uintptr_t>*>(context);
    Dwarf_Addr address = 0;
    bool is_current = false;
    if (!dwfl_frame_pc(frame, &address, &is_current)) return DWARF_CB_ABORT;
    stack.push_back(is_current ? address : address - 1);
    return stack.size() < kMostFrames ? DWARF_CB_OK : DWARF_CB_ABORT;
  };
  const auto add_thread = [](Dwfl_Thread* thread, void* context) -> int {
    dwfl_thread_getframes(thread, kAddFrame,
                          &(*static_cast<decltype(all)*>(context))[dwfl_thread_tid(thread)]);
    return DWARF_CB_OK;
  };
  dwfl_getthreads(session_, add_thread, &all);
  return all;
}

bool StoppedProgram::read(uintptr_t address, std::span<std::byte> copy) const {
  if (core_ == nullptr)
    return std::cmp_equal(pread(file_, copy.data(), copy.size(), static_cast<off_t>(address)),
                          copy.size());
  if (read_segment(core_, address, copy)) return true;
  // A core leaves out what the program's own files have.
  GElf_Addr bias = 0;
  Elf* file = dwfl_module_getelf(dwfl_addrmodule(session_, address), &bias);
  return file != nullptr && read_segment(file, address - bias, copy);
}

std::optional<uintptr_t> StoppedProgram::find_symbol(const std::string& name) const {
  struct Search {
    const std::string& name;
    std::optional<uintptr_t> found;
  } search{.name = name};
  const auto look_in = [](Dwfl_Module* module, void** /*data*/, const char* file,
                          Dwarf_Addr /*start*/, void* context) -> int {
    auto& [wanted, found] = *static_cast<Search*>(context);
    if (std::strstr(file, "libgantry.so") == nullptr) return DWARF_CB_OK;
    for (int i = dwfl_module_getsymtab(module) - 1; i > 0 && !found; --i) {
      GElf_Sym symbol{};
      GElf_Addr address = 0;
      const char* own =
          dwfl_module_getsym_info(module, i, &symbol, &address, nullptr, nullptr, nullptr);
      if (own != nullptr && own == wanted) found = address;
    }
    return DWARF_CB_OK;
  };
  dwfl_getmodules(session_, look_in, &search, 0);
  return search.found;
}

bool StoppedProgram::is_in_runtime(uintptr_t address) const {
  const std::string file =
      std::filesystem::path(name_of(dwfl_addrmodule(session_, address))).filename();
  const auto is_named = [&](const char* start) { return file.starts_with(start); };
  return std::ranges::any_of(
      std::array{"libgantry", "libc.so", "libstdc++", "libpthread", "ld-", "[vdso", "linux-vdso"},
      is_named);
}

std::map<uintptr_t, std::string> StoppedProgram::find_lines(
    const std::set<uintptr_t>& addresses) const {
  std::map<Dwfl_Module*, std::vector<uintptr_t>> by_module;
  for (const uintptr_t address : addresses)
    by_module[dwfl_addrmodule(session_, address)].push_back(address);

  std::map<uintptr_t, std::string> lines;
  for (auto& [module, offsets] : by_module) {
    GElf_Addr bias = 0;
    dwfl_module_getelf(module, &bias);
    for (uintptr_t& offset : offsets) offset -= bias;
    const std::string file = name_of(module);
    const auto answers = base::symbolize(base::llvm_symbolizer(GANTRY_SYMBOLIZER), file, offsets);
    for (size_t i = 0; i < offsets.size(); ++i) {
      const base::SourceFrame frame = answers[i].empty() ? base::SourceFrame{} : answers[i].front();
      const std::string function =
          frame.function.empty() ? fmt::format("{:#x}", offsets[i]) : frame.function;
      lines[offsets[i] + bias] =
          frame.line != 0 ? frame.place()
                          : fmt::format("{} in {}", function, file.empty() ? "no file" : file);
    }
  }
  return lines;
}

}  // namespace gantry::debug
