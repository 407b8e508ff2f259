#include "gather.h"

#include <fcntl.h>
#include <unistd.h>

#include <chrono>
#include <system_error>
#include <thread>

#include "base/file.h"
#include "base/launcher.h"
#include "tools/common/json.h"

namespace gantry::command {
namespace {

using namespace std::chrono_literals;

/// Holds a lock on the shared file, and has what is in it: the job's name, and each rank's part.
class Turn {
 public:
  explicit Turn(const base::File& file) : file_(file) {
    lock(F_WRLCK);
    lseek(file.descriptor(), 0, SEEK_SET);
    state = Json::from_cbor(file.read_all(), /*strict=*/true, /*allow_exceptions=*/false);
  }
  ~Turn() { lock(F_UNLCK); }

  void save() const {
    const std::vector<uint8_t> bytes = Json::to_cbor(state);
    if (pwrite(file_.descriptor(), bytes.data(), bytes.size(), 0) != std::ssize(bytes) ||
        ftruncate(file_.descriptor(), std::ssize(bytes)) != 0)
      throw std::system_error(errno, std::generic_category(),
                              "cannot share the report with the other ranks");
  }

  bool is_complete() { return std::cmp_equal(state["parts"].size(), *base::launcher_size()); }

  std::string parts() {
    std::string all;
    for (const Json& part : state["parts"]) all += part.get<std::string>();
    return all;
  }

  Json state;

 private:
  void lock(short type) const {
    flock whole{.l_type = type};
    while (fcntl(file_.descriptor(), F_SETLKW, &whole) != 0 && errno == EINTR) {
    }
  }

  const base::File& file_;
};

}  // namespace

bool is_one_of_several_ranks() { return base::launcher_rank() && base::launcher_size() > 1; }

std::string gather(const std::string& path, const std::string& part, bool has_failed,
                   const std::function<void(const std::string& parts)>& use) {
  const std::string shared = path + ".ranks";
  const base::File file(open(shared.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!file.is_open())
    throw std::system_error(errno, std::generic_category(), "cannot make '" + shared + "'");
  {
    Turn turn(file);
    const std::string rank = std::to_string(*base::launcher_rank());
    // A job that was cut short leaves its file.
    if (!turn.state.is_object() || turn.state["job"] != base::launcher_job() ||
        turn.state["parts"].contains(rank))
      turn.state = {{"job", base::launcher_job()}};
    turn.state["parts"][rank] = part;
    turn.save();
    use(turn.parts());
    if (turn.is_complete()) unlink(shared.c_str());
  }
  const auto deadline = std::chrono::steady_clock::now() + (has_failed ? 2s : 600s);
  for (;; std::this_thread::sleep_for(50ms)) {
    Turn turn(file);
    if (turn.is_complete() || std::chrono::steady_clock::now() > deadline) return turn.parts();
  }
}

}  // namespace gantry::command
