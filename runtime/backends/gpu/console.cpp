#include "backends/gpu/console.h"

#include <unistd.h>

#include <bit>
#include <cstdio>
#include <cstring>
#include <utility>

#include "backends/gpu/print_record.h"
#include "base/diagnostics.h"
#include "base/os.h"
#include "base/text.h"

namespace gantry::gpu {
namespace {

using abi::device::kRingBytes;

constexpr useconds_t kPollMicroseconds = 500;

// So that a program which launches such kernels all the time need not wake the thread for each.
constexpr int kLingeringPolls = 200;

}  // namespace

void Console::begin_watch() {
  ++watches_;
  thread_.wake();
  if (const int error = thread_.grow_to(1); error != 0) {
    base::fail("cannot start a thread for a kernel's printf: %s", std::strerror(error));
  }
}

void Console::end_watch() {
  const std::scoped_lock guard(lock_);
  --watches_;
  print_records();
}

// It naps nearly all the time, so other threads need not make room for it.
void Console::prepare_thread() { base::census::remove_this_thread(); }

// The lock is free while no kernel runs, so that a fork then does not leave it taken.
void Console::work() {
  for (int idle_polls = 0; idle_polls < kLingeringPolls; ++idle_polls) {
    usleep(kPollMicroseconds);
    if (!has_work()) continue;
    const std::scoped_lock guard(lock_);
    print_records();
    idle_polls = 0;
  }
}

// One lap at most, so that a kernel which never stops printing does not keep the lock.
void Console::print_records() {
  const uint64_t start = mailbox_.printed;
  while (mailbox_.printed - start < kRingBytes && print_record()) {
  }
}

bool Console::print_record() {
  const auto word = [&](uint64_t offset) -> uint64_t& {
    return mailbox_.ring[(mailbox_.printed + offset) % kRingBytes / sizeof(uint64_t)];
  };
  const auto [bytes, stream] =
      std::bit_cast<abi::device::PrintRecord>(std::atomic_ref(word(0)).load());
  if (bytes == 0) return false;
  if (bytes > kRingBytes || bytes % sizeof(uint64_t) != 0) {
    base::fail("a kernel has overwritten the buffer of printf; look for a wild pointer");
  }
  record_.clear();
  for (uint64_t offset = sizeof(abi::device::PrintRecord); offset < bytes;
       offset += sizeof(uint64_t)) {
    record_.push_back(std::exchange(word(offset), 0));
  }
  word(0) = 0;
  std::atomic_ref(mailbox_.printed).store(mailbox_.printed + bytes);
  const std::string text = format_record(record_);
  std::fwrite(text.data(), 1, text.size(), stream == STDERR_FILENO ? stderr : stdout);
  return true;
}

std::string Console::fault() const {
  abi::device::Fault& fault = mailbox_.fault;
  if (std::atomic_ref(fault.is_written).load() == 0) return {};
  std::string text;
  for (std::string_view rest(fault.text, strnlen(fault.text, sizeof fault.text)); !rest.empty();) {
    constexpr size_t kDigits = 16;
    text += base::take_until(rest, abi::device::Fault::kNumberMark);
    if (rest.size() < kDigits) break;
    uint64_t number = 0;
    for (const char digit : rest.substr(0, kDigits)) number = number << 4 | (digit - 'a');
    text += std::to_string(number);
    rest.remove_prefix(kDigits);
  }
  return base::format("%s (team %u, thread %u)", text.c_str(), fault.team, fault.thread);
}

}  // namespace gantry::gpu
