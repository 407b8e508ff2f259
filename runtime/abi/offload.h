// What compilers pass to register device code and to launch it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "abi/device_runtime.h"

namespace gantry::abi {

/// `__tgt_device_image`.
struct DeviceImage {
  const std::byte* begin;
  const std::byte* end;
  const std::byte* entries_begin;
  const std::byte* entries_end;
};

/// `__tgt_bin_desc`.
struct BinaryDescriptor {
  int32_t image_count;
  const DeviceImage* images;
  const std::byte* entries_begin;
  const std::byte* entries_end;
};

/// Something that exists on both sides, whichever compiler described it.
struct Symbol {
  enum class Kind : uint8_t {
    kKernel,
    kVariable,
    kReference,         ///< A pointer through which device code reaches a host variable.
    kIndirectFunction,  ///< `name` is a device variable that holds the device's address of it.
    kVirtualTable,      ///< Likewise. A device that has no use for the table may lack it.
    kConstructor,       ///< A kernel to run when the image is loaded.
    kDestructor,        ///< And one for when it is unloaded.
  };

  Kind kind;
  void* address;
  const char* name;
  size_t size;
};

/// The bit of a `requires` directive that changes what the runtime does.
inline constexpr uint64_t kRequiresUnifiedSharedMemory = 0x8;

/// All that a descriptor says.
struct Binary {
  std::vector<std::span<const std::byte>> images;
  std::vector<Symbol> symbols;
  uint64_t requirements = 0;
  EnvironmentParameter environment = EnvironmentParameter::kNone;  ///< Unless a launch tells.
  const char* problem = nullptr;  ///< If set, the rest is incomplete.
};

Binary read_binary(const BinaryDescriptor& descriptor);

/// A mapper expands one list item into calls of __tgt_push_mapper_component.
using Mapper = void (*)(void* handle, void* base, void* begin, int64_t size, int64_t type,
                        const char* name);

/// The list items of a construct, as parallel arrays. The last two may be null.
struct MapArrays {
  uint32_t count;
  void** bases;
  void* const* begins;
  const int64_t* sizes;
  const int64_t* types;
  const char* const* names;
  const Mapper* mappers;
};

/// Bits of a map type.
enum MapType : uint64_t {
  kMapTo = 0x1,
  kMapFrom = 0x2,
  kMapAlways = 0x4,
  kMapDelete = 0x8,
  kMapPointerAndObject = 0x10,
  kMapKernelParameter = 0x20,
  kMapReturnAddress = 0x40,
  kMapPrivate = 0x80,
  kMapLiteral = 0x100,
  kMapImplicit = 0x200,
  kMapClose = 0x400,
  kMapPresent = 0x1000,
  kMapHold = 0x2000,
  kMapAttach = 0x4000,
  kMapNullIfAbsent = 0x8000,  ///< With kMapReturnAddress.
  kMapNonContiguous = uint64_t{1} << 44,
  kMapUnknown = 0xefff'ffff'0000,  ///< No compiler so far sets these.
};

/// The index of the item for the struct that an item is a member of, or -1. It overflows in large
/// mappers. Counting does without it, since a construct counts each mapping once anyway.
constexpr int parent_of(uint64_t type) { return static_cast<int>(type >> 48) - 1; }

/// `__tgt_kernel_arguments`.
struct KernelArguments {
  uint32_t version;  ///< 1 in Clang 15, 2 in 16, 3 in 19 and 22, and 5 in 23.
  uint32_t count;
  void** bases;
  void* const* begins;
  const int64_t* sizes;
  const int64_t* types;
  const char* const* names;
  const Mapper* mappers;
  uint64_t trip_count;
  uint64_t flags;  ///< Version 1 ends before this.
  std::array<uint32_t, 3> teams;
  std::array<uint32_t, 3> threads;
  uint32_t dynamic_shared;

  /// Nothing else may be read unless this holds. Version 5 lists the environment as a last item.
  bool is_known() const {
    return (version >= 1 && version <= 3) ||
           (version == 5 && count > 0 && types[count - 1] == (kMapLiteral | kMapKernelParameter));
  }

  MapArrays arrays() const {
    return {version == 5 ? count - 1 : count, bases, begins, sizes, types, names, mappers};
  }
  uint32_t dynamic_shared_bytes() const { return version >= 2 ? dynamic_shared : 0; }
  std::array<uint32_t, 2> teams_yz() const { return version >= 2 ? yz(teams) : yz({}); }
  std::array<uint32_t, 2> threads_yz() const { return version >= 2 ? yz(threads) : yz({}); }
  static std::array<uint32_t, 2> yz(std::array<uint32_t, 3> xyz) { return {xyz[1], xyz[2]}; }
  EnvironmentParameter environment() const {
    if (version == 3) return EnvironmentParameter::kFirst;
    return version == 5 ? EnvironmentParameter::kLast : EnvironmentParameter::kNone;
  }
};

/// The number of teams of a region with no teams construct.
inline constexpr int32_t kNoTeams = -1;

/// The device number of a construct with no device clause.
inline constexpr int64_t kDefaultDevice = -1;

/// Before a variable's name, that of the pointer through which an image reaches it.
inline constexpr const char* kPointerPrefix = "__gantry_pointer_to_";

/// What Gantry's compilers pass for omp_initial_device, which is -1 too.
inline constexpr int64_t kInitialDeviceInClause = INT32_MAX;

}  // namespace gantry::abi
