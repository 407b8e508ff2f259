#include "fakes/cuda/world.h"

#include <unistd.h>

#include <cstdlib>
#include <string_view>

namespace gantry::cuda {
namespace {

std::atomic<pid_t> initialised_process = 0;
std::atomic<bool> has_shut_down = false;
[[clang::no_destroy]] std::vector<CUcontext> gpus;

/// Stops at the first item that is no number.
std::vector<long> numbers_in(const char* text) {
  std::vector<long> numbers;
  for (char* end = nullptr;; text = end + 1) {
    const long number = std::strtol(text, &end, 10);
    if (end != text) numbers.push_back(number);
    if (end == text || *end != ',') return numbers;
  }
}

// CUDA_VISIBLE_DEVICES holds up to its first number that is no GPU's.
void make_gpus() {
  const char* list = std::getenv("FAKE_CUDA_GPUS");
  const size_t memory_bytes = fake::number_from_environment("FAKE_CUDA_MEMORY", 81920) << 20;
  std::vector<CUcontext> all;
  for (const long architecture : numbers_in(list != nullptr ? list : "90,90")) {
    all.push_back(new CUctx_st{.serial_number = static_cast<int>(all.size()),
                               .architecture = static_cast<int>(architecture),
                               .memory_bytes = memory_bytes});
  }
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (visible == nullptr) {
    gpus = all;
    return;
  }
  for (const size_t number : numbers_in(visible)) {
    if (number >= all.size()) return;
    gpus.push_back(all[number]);
  }
}

/// The header adds a version to some functions' names.
std::string plain(std::string_view name) { return std::string(name.substr(0, name.find("_v"))); }

/// Running out of memory, or being asked too much, leaves a context usable.
bool is_lasting(CUresult error) {
  return error != CUDA_ERROR_OUT_OF_MEMORY && error != CUDA_ERROR_INVALID_VALUE &&
         error != CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
}

}  // namespace

std::mutex& world_lock() {
  static std::mutex lock;
  return lock;
}

int driver_version() {
  return static_cast<int>(fake::number_from_environment("FAKE_CUDA_VERSION", 13000));
}

bool reaches_pageable_memory() {
  return fake::number_from_environment("FAKE_CUDA_PAGEABLE", 0) != 0;
}

CUresult initialise() {
  const std::scoped_lock guard(world_lock());
  if (initialised_process == 0) {
    make_gpus();
    fake::start_lasting_thread("cuda00001400006");
    std::atexit([] { has_shut_down = true; });
    initialised_process = getpid();
  }
  if (initialised_process != getpid()) reject("cuInit follows a fork of a process that used CUDA");
  return gpus.empty() ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

const std::vector<CUcontext>& visible_gpus() { return gpus; }

// Exit handlers use it, and they run after the destructors of thread-local variables.
std::vector<CUcontext>& context_stack() {
  [[clang::no_destroy]] thread_local std::vector<CUcontext> stack;
  return stack;
}

void drain(CUctx_st& context) {
  std::unique_lock guard(world_lock());
  const std::vector<fake::SerialQueue*> queues = context.queues;
  guard.unlock();
  for (fake::SerialQueue* queue : queues) queue->wait_for(queue->end());
}

CUresult without_driver(const char* name, base::FunctionRef<CUresult()> body) {
  const bool allocates = std::string_view(name).find("Alloc") != std::string_view::npos;
  const CUresult usual = allocates ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_ERROR_UNKNOWN;
  const std::optional<int> injected =
      fake::enter_call(plain(name).c_str(), static_cast<int>(usual));
  if (!injected) return body();
  const auto error = static_cast<CUresult>(*injected);
  if (is_lasting(error) && !context_stack().empty()) {
    context_stack().back()->error = error;
    drain(*context_stack().back());  // A GPU that has failed touches no more memory.
  }
  return error;
}

CUresult with_driver(const char* name, base::FunctionRef<CUresult()> body) {
  if (initialised_process == 0) reject("%s comes before cuInit", plain(name).c_str());
  if (initialised_process != getpid())
    reject("%s is called in the child of a fork", plain(name).c_str());
  return without_driver(name, [&] {
    if (gpus.empty()) reject("%s follows a cuInit that failed", plain(name).c_str());
    return has_shut_down ? CUDA_ERROR_DEINITIALIZED : body();
  });
}

CUresult with_context(const char* name, base::FunctionRef<CUresult(CUctx_st&)> body) {
  return with_driver(name, [&] {
    if (context_stack().empty())
      reject("%s is called with no current context", plain(name).c_str());
    CUctx_st& context = *context_stack().back();
    const CUresult error = context.error;
    return error != CUDA_SUCCESS ? error : body(context);
  });
}

}  // namespace gantry::cuda
