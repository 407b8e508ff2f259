// Carrying out rank 0's requests, none of whose lengths and handles is taken on trust.
#pragma once

#include <array>
#include <cstddef>
#include <deque>
#include <vector>

#include "backends/device.h"
#include "backends/mpi/flow.h"
#include "backends/mpi/protocol.h"
#include "backends/mpi/server/resources.h"

namespace gantry::mpi {

/// Sends rank 0 a reply with some text, in several if it is long and `kind` is output.
void send_text(Transport& transport, Reply reply, std::string_view text);

/// One thread's. It runs a request at a time.
class Execution {
 public:
  Execution(Transport& transport, Resources& resources)
      : transport_(transport), resources_(resources), flow_(transport) {}

  /// Runs the request that begins in `frame`.
  void run(Frame& frame);

  /// Sends the outcome of the last run().
  void reply();

  /// Whether the last request asked the rank to leave.
  bool is_leaving() const { return is_leaving_; }

 private:
  void run_commands(Reader commands);
  void refuse(const char* what);
  void note(base::Status status);

  backend::Device* device();
  backend::Queue* queue();
  void drain();
  std::byte* room_for_result(size_t bytes);
  template <class Value>
  void give(const Value& value);

  // execution.cpp: work for a queue.
  bool is_sound(const Block& block);
  bool is_sound(const Block& block, int64_t rank);
  void copy(const backend::Copy& copy);
  Transfer transfer_with(int64_t rank, Transfer::Way way, const Block& block) const;
  std::byte* stage(size_t piece);
  void run(const command::Write& write, Bytes tail);
  void run(const command::Read& read, Bytes tail);
  void run(const command::Receive& receive, Bytes tail);
  void run(const command::Send& send, Bytes tail);
  void run(const command::CopyWithin& within, Bytes tail);
  void run(const command::Fill& fill, Bytes tail);
  void run(const command::Launch& launch, Bytes tail);
  void run(const command::Stamp& stamp, Bytes tail);
  void run(const command::Mark& mark, Bytes tail);

  // execution_setup.cpp: memory, images and modules.
  std::optional<backend::Image> image_for(ImageKey key);
  std::shared_ptr<backend::Module> module_for(Handle handle);
  void run(const command::Allocate& allocate, Bytes tail);
  void run(const command::Free& free, Bytes tail);
  void run(const command::HasImage& has, Bytes tail);
  void run(const command::AddImage& add, Bytes tail);
  void run(const command::Fit& fit, Bytes tail);
  void run(const command::Load& load, Bytes tail);
  void run(const command::FindKernel& find, Bytes tail);
  void run(const command::FindVariable& find, Bytes tail);
  void run(const command::Start& start, Bytes tail);
  void run(const command::Unload& unload, Bytes tail);
  void run(const command::Leave& leave, Bytes tail);

  Transport& transport_;
  Resources& resources_;
  Flow flow_;
  Request request_{};
  base::Status status_;
  backend::Device* device_ = nullptr;
  backend::Queue* queue_ = nullptr;
  std::deque<backend::Copy> copies_;  ///< The queue points into these.
  std::vector<std::byte> reply_;      ///< A Reply and the results.
  size_t given_bytes_ = 0;
  std::vector<std::byte> staging_;  ///< Two pieces, so that MPI and a GPU work at the same time.
  bool is_leaving_ = false;
};

template <class Value>
void Execution::give(const Value& value) {
  if (std::byte* room = room_for_result(sizeof value)) std::memcpy(room, &value, sizeof value);
}

}  // namespace gantry::mpi
