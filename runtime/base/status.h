// The one way in which something that can fail says so.
#pragma once

#include <memory>
#include <string>
#include <utility>

namespace gantry::base {

/// Success, which costs a null pointer, or the reason for a failure.
class [[nodiscard]] Status {
 public:
  Status() = default;

  /// `reason` is a clause without capital or full stop, which callers put into their own sentence.
  static Status error(std::string reason) {
    Status status;
    status.reason_ = std::make_unique<std::string>(std::move(reason));
    return status;
  }

  bool ok() const { return reason_ == nullptr; }
  const char* reason() const { return ok() ? "" : reason_->c_str(); }

 private:
  std::unique_ptr<std::string> reason_;
};

}  // namespace gantry::base
