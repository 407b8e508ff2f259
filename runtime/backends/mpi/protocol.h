// What rank 0 and the serving ranks say to each other. docs/mpi.md has the outline.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "backends/device.h"
#include "backends/mpi/transport.h"

namespace gantry::mpi {

/// Raise it with any change to this file. Both sides are built from one version.
inline constexpr int kProtocol = 1;

inline constexpr int kProgramRank = 0;

/// Greetings, requests and replies. Every other tag belongs to one request and carries its data.
inline constexpr int kControlTag = 0;

/// The most that a message with the control tag has.
inline constexpr size_t kFrameBytes = size_t{32} << 10;

/// Data is sent in pieces of this size, which is also what a GPU's rank stages at a time.
inline constexpr size_t kPieceBytes = size_t{4} << 20;

/// The most that a request, its results or an image may have.
inline constexpr size_t kLargestMessage = size_t{1} << 30;

/// Everything in a message begins on a multiple of 8 bytes.
constexpr size_t padded(size_t bytes) { return (bytes + 7) & ~size_t{7}; }

/// A string of at most `kSize` bytes. It needs no terminator, so any bytes are a valid one.
template <size_t kSize>
struct Text {
  Text() = default;
  Text(std::string_view text) { text.copy(bytes.data(), kSize); }
  std::string string() const { return {bytes.data(), strnlen(bytes.data(), kSize)}; }

  std::array<char, kSize> bytes{};
};

/// A serving rank's first message, followed by its offers.
struct Greeting {
  Text<128> signature;  ///< First in every version, so that a mismatch can be told.
  Text<64> host;
  uint64_t offers;
};

inline std::string signature_of(std::string_view version) {
  return "Gantry " + std::string(version) + " (protocol " + std::to_string(kProtocol) + ")";
}

/// A device that a serving rank has.
struct Offer {
  Text<8> backend;
  Text<16> vendor_name;
  Text<64> unique_id;
  Text<128> description;
  int32_t vendor_id;
  uint32_t is_gpu;
};

/// The number of a device that is only asked about.
inline constexpr int32_t kUnnumbered = -1;

/// Followed by commands, which run in order. What does not fit in a frame comes with `tag`.
struct Request {
  uint64_t bytes;         ///< With this header.
  uint64_t result_bytes;  ///< What its commands give back, one after another.
  int32_t tag;
  int32_t peer_tag;  ///< For data that goes from one serving rank to another.
  uint32_t offer;
  int32_t number;  ///< By which the program knows the device.
};

struct Reply {
  enum class Kind : uint32_t {
    kDone,    ///< Followed by the results, unless they come with the tag.
    kFailed,  ///< Followed by the reason.
    kDying,   ///< The same, and the rank will end.
    kMarked,  ///< The request has passed its Mark.
    kOutput,  ///< Followed by text for standard output. It belongs to no request.
    kErrors,  ///< The same for standard error.
  };

  Kind kind;
  int32_t tag;
};

inline bool fit_in_reply(size_t result_bytes) {
  return result_bytes <= kFrameBytes - sizeof(Reply);
}

/// Followed by one of the structs below, and then by that one's tail.
struct CommandHeader {
  uint32_t code;
  uint32_t tail_bytes;
};

/// Stands for a module or a kernel on one rank. Never zero.
using Handle = uint64_t;

/// Tells an image from all others.
struct ImageKey {
  uint64_t hash;
  uint64_t bytes;

  auto operator<=>(const ImageKey&) const = default;
};

namespace command {

/// Gives a uint64_t.
struct HasImage {
  ImageKey image;
};

/// The image comes with the tag.
struct AddImage {
  ImageKey image;
};

/// Gives an int64_t, as backend::Backend::fit does.
struct Fit {
  ImageKey image;
};

/// Gives a Loaded.
struct Load {
  struct Loaded {
    Handle module;
    int64_t processors;
  };

  ImageKey image;
};

/// The tail is the name. It gives a Handle, or zero.
struct FindKernel {
  Handle module;
};

/// The tail is the name. It gives an address, or zero.
struct FindVariable {
  Handle module;
};

/// The tail is the indirect functions.
struct Start {
  Handle module;
  int64_t device_count;
};

struct Unload {
  Handle module;
};

/// Gives an address, or fails.
struct Allocate {
  uint64_t bytes;
  uint64_t alignment;
};

struct Free {
  backend::DeviceAddress address;
};

/// The tail is the data.
struct Write {
  Block to;
};

/// Gives the data.
struct Read {
  Block from;
};

struct Receive {
  Block to;
  int64_t rank;
};

struct Send {
  Block from;
  int64_t rank;
};

struct CopyWithin {
  Block to;
  backend::DeviceAddress source;
  uint64_t source_pitch;
};

struct Fill {
  backend::DeviceAddress address;
  uint64_t bytes;
  uint64_t value;
};

/// The tail is the arguments. If it `counts_teams`, it gives a uint32_t.
struct Launch {
  Handle kernel;
  uint64_t trip_count;
  uint32_t teams;
  uint32_t threads;
  uint32_t thread_limit;
  uint32_t dynamic_shared_bytes;
  std::array<uint32_t, 2> teams_yz;
  std::array<uint32_t, 2> threads_yz;
  uint32_t environment;  ///< A backend::EnvironmentParameter.
  uint32_t counts_teams;
};

/// Gives a time on the serving rank's clock, or zero.
struct Stamp {};

/// Asks for a reply as soon as the commands so far are done.
struct Mark {};

/// The rank unloads everything, replies and ends.
struct Leave {};

}  // namespace command

/// A command's code is its place in the list.
template <class... Kinds>
struct CommandList {
  template <class Command>
  static constexpr uint32_t code_of() {
    constexpr std::array kMatches{std::is_same_v<Command, Kinds>...};
    return std::ranges::find(kMatches, true) - kMatches.begin();
  }

  /// Calls `visit` with an empty command of that kind. Returns false if there is no such kind.
  template <class Visit>
  static bool with_kind(uint32_t code, Visit visit) {
    return ((code == code_of<Kinds>() && (visit(Kinds{}), true)) || ...);
  }
};

using Commands =
    CommandList<command::Launch, command::Write, command::Read, command::Receive, command::Send,
                command::CopyWithin, command::Fill, command::Stamp, command::Mark,
                command::Allocate, command::Free, command::HasImage, command::AddImage,
                command::Fit, command::Load, command::FindKernel, command::FindVariable,
                command::Start, command::Unload, command::Leave>;

}  // namespace gantry::mpi
