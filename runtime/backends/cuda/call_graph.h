// Which functions of a PTX module call which.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

namespace gantry::cuda {

/// It refers to the text, which must outlive it, and must be laid out as LLVM writes it.
class CallGraph {
 public:
  explicit CallGraph(std::string_view ptx);

  /// Whether a kernel can reach a cycle, a call through a pointer, or an `alloca`.
  bool has_unbounded_stack();

 private:
  enum class Visit : uint8_t { kNotYet, kUnderWay, kDone };

  struct Function {
    std::vector<std::string_view> callees;
    bool grows_stack = false;
    Visit visit = Visit::kNotYet;
  };

  bool is_bounded(std::string_view name);

  std::map<std::string_view, Function> functions_;
  std::vector<std::string_view> kernels_;
};

}  // namespace gantry::cuda
