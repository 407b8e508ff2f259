// A serving rank under damaged requests, the sharing of GPUs, and the alignment of clocks.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <array>
#include <cstring>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "backends/mpi/clock_offset.h"
#include "backends/mpi/roster.h"
#include "backends/mpi/server/execution.h"

namespace gantry::mpi {
namespace {

using testing::HasSubstr;

/// Every message is through at once. It keeps the last reply.
class Loopback final : public Transport {
 public:
  int rank() const override { return 1; }
  int rank_count() const override { return 2; }
  int last_tag() const override { return 100; }
  Pending send(const Block& block, int /*rank*/, int tag) override {
    if (tag == kControlTag) reply.assign(reinterpret_cast<const char*>(block.address), block.bytes);
    return {};
  }
  Pending receive(const Block& block, int /*rank*/, int /*tag*/) override {
    return {.request = block.total()};
  }
  std::optional<Arrival> test(Pending& pending) override { return Arrival{0, pending.request}; }
  void cancel(Pending& /*receipt*/) override {}
  void close() override {}

  std::string reply;
};

constexpr backend::DeviceAddress kMemory = 0x1000;
char kernel = 0;

/// A rank's whole hardware. It touches no memory, and takes only what it has given out.
class Picky final : public ServerServices, backend::Backend, backend::Device, backend::Queue {
 public:
  int launches = 0;

 private:
  struct Code final : backend::Module {
    backend::Kernel find_kernel(const char* /*name*/) override { return &kernel; }
    backend::DeviceAddress find_variable(const char* /*name*/) override { return kMemory; }
    base::Status start(const backend::Surroundings& given) override {
      EXPECT_GT(given.device_count, 0);
      return {};
    }
  };

  using Backend::fit;
  using Backend::reaches_host_memory;

  std::span<const LocalDevice> devices() override { return {&local_, 1}; }
  int fit(const LocalDevice& /*device*/, backend::Image /*image*/) override { return 1; }
  void adopt_this_thread() override {}

  bool recognises(backend::Image /*image*/) override { return true; }
  base::Status check(backend::Image /*image*/) override { return {}; }
  int device_count(int /*wanted*/) override { return 1; }
  backend::Device& open(int /*index*/, int /*number*/) override { return *this; }
  void pause_for_fork() override {}
  void lock_for_fork() override {}
  void resume_after_fork(bool /*in_child*/) override {}

  const backend::Identity& identity() override { std::abort(); }
  bool reaches_host_memory() override { return false; }
  base::Status load(backend::Image /*image*/, std::unique_ptr<backend::Module>& module) override {
    module = std::make_unique<Code>();
    return {};
  }
  backend::DeviceAddress allocate(size_t /*bytes*/, size_t alignment,
                                  backend::MemoryKind /*kind*/) override {
    EXPECT_TRUE(std::has_single_bit(alignment));
    return kMemory;
  }
  void free(backend::DeviceAddress address, backend::MemoryKind /*kind*/) override {
    EXPECT_EQ(address, kMemory);
  }
  backend::Queue& borrow_queue(backend::QueueMode /*mode*/) override { return *this; }
  void return_queue(backend::Queue& /*queue*/) override {}

  void copy(std::span<const backend::Copy> copies) override {
    EXPECT_LT(copies.front().bytes * copies.front().rows, 1000U);
  }
  void fill(backend::DeviceAddress /*address*/, uint8_t /*value*/, size_t /*bytes*/) override {}
  void launch(const backend::Launch& launch) override {
    EXPECT_EQ(launch.kernel, &kernel);
    EXPECT_LT(launch.arguments.size(), 100U);
    ++launches;
  }
  backend::SyncPoint mark() override { return {}; }
  base::Status finish() override { return {}; }
  void then(backend::Continuation& /*next*/) override { std::abort(); }
  bool has_reached(uint64_t /*position*/) override { return true; }
  void wait_for(uint64_t /*position*/) override {}

  LocalDevice local_{.backend_name = "picky", .backend = this, .index = 0, .is_gpu = false};
};

template <class Command>
std::string encode(const Command& command, size_t tail_bytes = 0) {
  const CommandHeader header{Commands::code_of<Command>(), static_cast<uint32_t>(tail_bytes)};
  std::string text = std::string(as_text(bytes_of(header))).append(as_text(bytes_of(command)));
  text.resize(padded(text.size()) + padded(tail_bytes), 'x');
  return text;
}

std::string request_of(const std::string& commands, uint64_t result_bytes) {
  const Request header{sizeof header + commands.size(), result_bytes, 1, 1, 0, 0};
  return std::string(as_text(bytes_of(header))) + commands;
}

/// The life of a small program in one request. Its module is handle 1 and its kernel handle 2.
std::string whole_program() {
  const ImageKey image{.hash = 7, .bytes = 16};
  const Block block{.address = kMemory, .bytes = 4, .rows = 3, .pitch = 8};
  return request_of(encode(command::AddImage{image}) + encode(command::Load{image}) +
                        encode(command::FindKernel{1}, 5) + encode(command::Start{1, 2}, 16) +
                        encode(command::Allocate{64, 64}) + encode(command::Write{block}, 12) +
                        encode(command::Launch{.kernel = 2}, 24) + encode(command::Read{block}) +
                        encode(command::Free{kMemory}) + encode(command::Unload{1}),
                    16 + 8 + 8 + 16);
}

struct Outcome {
  bool is_done;
  std::string rest;
  int launches;
};

Outcome serve(const std::string& request) {
  Loopback transport;
  Picky hardware;
  Resources resources(hardware);
  Execution execution(transport, resources);
  Frame frame{.size = request.size()};
  std::memcpy(frame.buffer.data(), request.data(), request.size());
  execution.run(frame);
  execution.reply();
  Reply reply{};
  EXPECT_TRUE(Reader(std::as_bytes(std::span(transport.reply))).read(reply) && reply.tag == 1);
  return {reply.kind == Reply::Kind::kDone, transport.reply.substr(sizeof reply),
          hardware.launches};
}

TEST(Requests, ASoundOneRunsAndGivesItsResults) {
  const Outcome outcome = serve(whole_program());
  EXPECT_TRUE(outcome.is_done) << outcome.rest;
  EXPECT_EQ(outcome.rest.size(), 48U);
  EXPECT_EQ(outcome.launches, 1);
}

TEST(Requests, EachKindOfDamageIsNamed) {
  const Block endless{.address = kMemory, .bytes = 1ULL << 40, .rows = 1ULL << 40};
  const std::map<std::string, std::string> damaged{
      {"no such kernel", encode(command::Launch{.kernel = 9})},
      {"no such module", encode(command::Unload{1})},
      {"no such image", encode(command::Load{})},
      {"frees no allocation", encode(command::Free{kMemory})},
      {"no power of two", encode(command::Allocate{8, 24})},
      {"wrong length", encode(command::Write{{kMemory, 100}}, 8)},
      {"larger than any memory", encode(command::Receive{endless, 0})},
      {"rank or tag that does not exist", encode(command::Send{{kMemory, 8}, 2})},
      {"no room for its results", encode(command::Read{{kMemory, 8}})},
      {"image is too large", encode(command::AddImage{{0, 1ULL << 40}})},
      {"cut short", encode(command::Fill{}).substr(0, 16)},
      {"no known kind", std::string(8, 'x')}};
  for (const auto& [reason, commands] : damaged) {
    const Outcome outcome = serve(request_of(commands, 0));
    EXPECT_FALSE(outcome.is_done);
    EXPECT_THAT(outcome.rest, HasSubstr(reason));
  }
}

TEST(Requests, NoChangedByteReachesTheDeviceAsAWrongHandleOrLength) {
  const std::string sound = whole_program();
  for (size_t place = 0; place < sound.size(); ++place) {
    if (place - offsetof(Request, tag) < sizeof(Request::tag)) continue;  // It could get no reply.
    for (const int flip : {0x01, 0x80}) {
      std::string request = sound;
      request[place] = static_cast<char>(request[place] ^ flip);
      const Outcome outcome = serve(request);
      if (!outcome.is_done) EXPECT_THAT(outcome.rest, HasSubstr("damaged request")) << place;
    }
  }
  for (size_t size = sizeof(Request); size < sound.size(); ++size) {
    EXPECT_FALSE(serve(sound.substr(0, size)).is_done);
  }
}

RC_GTEST_PROP(Roster, EachGpuOfAMachineGoesToOneOfItsRanksInEvenShares, ()) {
  const int ranks_on_host = *rc::gen::inRange(1, 6);
  const uint32_t gpus = *rc::gen::inRange(0U, 9U);
  Roster roster{.hosts = {""}};
  for (int rank = 1; rank <= 2 * ranks_on_host; ++rank) {
    roster.hosts.emplace_back(rank % 2 == 0 ? "even" : "odd");
    for (uint32_t offer = 0; offer <= gpus; ++offer) {
      const std::string id = std::to_string(offer);
      roster.devices.push_back({rank, offer, {.unique_id = {id}, .is_gpu = offer < gpus}});
    }
  }
  share_out(roster, 2 * ranks_on_host);

  RC_ASSERT(roster.devices.size() == 2 * (gpus + ranks_on_host));
  std::map<int, uint32_t> of_rank;
  std::set<std::pair<int, uint32_t>> distinct;
  for (const RemoteDevice& gpu : std::span(roster.devices).first(2 * gpus)) {
    RC_ASSERT(gpu.details.is_gpu != 0U && distinct.emplace(gpu.rank % 2, gpu.offer).second);
    RC_ASSERT(++of_rank[gpu.rank] <= (gpus + ranks_on_host - 1) / ranks_on_host);
  }
}

RC_GTEST_PROP(ClockOffset, ErrsByNoMoreThanTheQuickestRoundTrip, ()) {
  const base::Nanoseconds ahead = *rc::gen::inRange(-base::kSecond, base::kSecond);
  ClockOffset clock;
  base::Nanoseconds now = 2 * base::kSecond;
  base::Nanoseconds quickest = base::kNever;
  for (int request = 0; request < 10; ++request) {
    const base::Nanoseconds sent = now;
    const base::Nanoseconds ran = sent + *rc::gen::inRange(0, 100'000);
    now = ran + *rc::gen::inRange(0, 100'000);
    quickest = std::min(quickest, now - sent);
    base::Nanoseconds time = ran + ahead;
    base::Nanoseconds unknown = 0;
    clock.translate(std::array{&time, &unknown}, sent, now);
    RC_ASSERT(sent <= time && time <= now && std::abs(time - ran) <= quickest && unknown == 0);
  }
}

}  // namespace
}  // namespace gantry::mpi
