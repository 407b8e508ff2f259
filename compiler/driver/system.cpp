#include "compiler/driver/system.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <sstream>

#include "base/file.h"
#include "base/subprocess.h"

namespace gantry::driver {

std::string variable(const char* name) {
  constexpr const char* kSpace = " \t\r\n";
  const char* set = std::getenv(name);
  std::string value = set != nullptr ? set : "";
  value.erase(value.find_last_not_of(kSpace) + 1);
  return value.erase(0, value.find_first_not_of(kSpace));
}

std::optional<std::string> read_file(const Path& file) {
  const std::ifstream stream(file);
  if (!stream || is_directory(file)) return std::nullopt;
  std::ostringstream text;
  text << stream.rdbuf();
  return std::move(text).str();
}

bool is_present(const Path& path) { return access(path.c_str(), F_OK) == 0; }

Path temporary_file(std::string_view content) {
  const int descriptor = memfd_create("gantry", 0);
  if (descriptor < 0 || !base::write_all(descriptor, std::as_bytes(std::span(content))))
    throw Refusal(std::string("cannot make a temporary file: ") + base::describe_file_error(errno));
  // Not "self", because a script between us and the reader may close what it inherits.
  return read_symlink(Path("/proc/self")).string().insert(0, "/proc/") + "/fd/" +
         std::to_string(descriptor);
}

Path parent_program() {
  std::error_code error;
  return std::filesystem::read_symlink("/proc/" + std::to_string(getppid()) + "/exe", error);
}

std::optional<std::string> output_of(const Words& command) {
  base::Finished finished = base::run_program(command, {});
  if (finished.start_error != 0 || finished.signal != 0 || finished.status != 0)
    return std::nullopt;
  return std::move(finished.output);
}

void become(const Words& command) {
  std::vector<char*> pointers;
  for (const std::string& word : command) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  execvp(pointers[0], pointers.data());
  throw Refusal("cannot run '" + command[0] + "': " + std::strerror(errno), Refusal::kNotFound);
}

}  // namespace gantry::driver
