#include "backends/hsa/metadata.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "backends/hsa/message_pack.h"
#include "base/diagnostics.h"

namespace gantry::hsa {
namespace {

using base::Status;

/// In the order of Implicit.
constexpr std::array<std::string_view, kImplicitCount> kImplicitNames{
    "hidden_block_count_x", "hidden_block_count_y",    "hidden_block_count_z",
    "hidden_group_size_x",  "hidden_group_size_y",     "hidden_group_size_z",
    "hidden_grid_dims",     "hidden_dynamic_lds_size", "hidden_queue_ptr"};

struct NumberField {
  std::string_view key;
  uint32_t KernelMetadata::* member;
};

constexpr std::array<NumberField, 7> kNumberFields{{
    {".kernarg_segment_size", &KernelMetadata::argument_bytes},
    {".group_segment_fixed_size", &KernelMetadata::shared_bytes},
    {".private_segment_fixed_size", &KernelMetadata::private_bytes},
    {".wavefront_size", &KernelMetadata::wave_size},
    {".max_flat_workgroup_size", &KernelMetadata::most_threads},
    {".vgpr_count", &KernelMetadata::vector_registers},
    {".sgpr_count", &KernelMetadata::scalar_registers},
}};

constexpr uint32_t kLargestTeam = 1024;

/// Reads one note. Each read_ function takes one value from it.
class Parser {
 public:
  explicit Parser(std::span<const std::byte> note) : reader_(note) {}

  Status read(Metadata& metadata) {
    std::optional<TargetId> target;
    bool lists_kernels = false;
    reader_.read_map([&](std::string_view key) {
      if (key == "amdhsa.target") {
        target = parse_target_id(reader_.read_text());
      } else if (key == "amdhsa.kernels") {
        lists_kernels = true;
        reader_.read_array([&] { read_kernel(metadata.kernels.emplace_back()); });
      } else {
        return false;
      }
      return true;
    });
    if (reader_.has_failed()) return Status::error("its metadata is malformed");
    if (!target) return Status::error("its metadata names no known target");
    if (!lists_kernels) return Status::error("its metadata has no list of kernels");
    metadata.target = std::move(*target);
    return std::move(problem_);
  }

 private:
  void read_kernel(KernelMetadata& kernel) {
    unsigned numbers_read = 0;
    reader_.read_map([&](std::string_view key) {
      if (const auto* field = std::ranges::find(kNumberFields, key, &NumberField::key);
          field != kNumberFields.end()) {
        kernel.*field->member = reader_.read_number();
        numbers_read |= 1U << (field - kNumberFields.begin());
      } else if (key == ".name") {
        kernel.name = reader_.read_text();
      } else if (key == ".symbol") {
        kernel.symbol = reader_.read_text();
      } else if (key == ".uses_dynamic_stack") {
        kernel.has_dynamic_stack = reader_.read_flag();
      } else if (key == ".args") {
        reader_.read_array([&] { read_argument(kernel); });
      } else {
        return false;
      }
      return true;
    });
    const bool is_complete = numbers_read == (1U << kNumberFields.size()) - 1 &&
                             !kernel.name.empty() && !kernel.symbol.empty();
    require(is_complete, "lacks a field");
    check_kernel(kernel);
  }

  void read_argument(KernelMetadata& kernel) {
    std::optional<uint32_t> offset;
    uint32_t bytes = 0;
    std::string_view kind;
    reader_.read_map([&](std::string_view key) {
      if (key == ".offset") {
        offset = reader_.read_number();
      } else if (key == ".size") {
        bytes = reader_.read_number();
      } else if (key == ".value_kind") {
        kind = reader_.read_text();
      } else {
        return false;
      }
      return true;
    });
    require(offset && bytes > 0 && !kind.empty(), "lacks a field of an argument");
    require(kind != "hidden_private_base", "is for a GPU older than gfx900");
    const Slot slot{.offset = offset.value_or(0), .bytes = bytes};
    if (!kind.starts_with("hidden_")) return kernel.parameters.push_back(slot);
    const auto* name = std::ranges::find(kImplicitNames, kind);
    if (name == kImplicitNames.end()) return;
    require(bytes <= sizeof(uint64_t), "has an implicit argument of a wrong size");
    kernel.implicit_arguments.push_back(
        {static_cast<Implicit>(name - kImplicitNames.begin()), slot});
  }

  void check_kernel(const KernelMetadata& kernel) {
    const auto is_inside = [&](const Slot& slot) {
      return uint64_t{slot.offset} + slot.bytes <= kernel.argument_bytes;
    };
    require(std::ranges::all_of(kernel.parameters, is_inside) &&
                std::ranges::all_of(kernel.implicit_arguments, is_inside, &ImplicitArgument::slot),
            "puts an argument outside its arguments' memory");
    require(kernel.wave_size == 32 || kernel.wave_size == 64, "has an impossible wave size");
    require(kernel.most_threads > 0 && kernel.most_threads <= kLargestTeam,
            "has an impossible team size");
  }

  void require(bool holds, const char* otherwise) {
    if (holds || !problem_.ok()) return;
    problem_ = Status::error(base::format("the metadata of a kernel %s", otherwise));
  }

  MessagePackReader reader_;
  Status problem_;  ///< The first with any kernel.
};

}  // namespace

Status read_metadata(std::span<const std::byte> note, Metadata& metadata) {
  return Parser(note).read(metadata);
}

}  // namespace gantry::hsa
