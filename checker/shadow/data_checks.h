// The checks of what the host does to a block: mapping, copying and dropping it. The caller holds
// tables_lock().
#pragma once

#include <cstddef>
#include <cstdint>

#include "checker/shadow/block.h"
#include "checker/shadow/host_objects.h"
#include "checker/shadow/memory.h"
#include "checker/shadow/races.h"

namespace gantry::check {

/// A finding about `subject`, with its notes.
Finding finding_about(const Subject& subject, Check check, Place place, std::string message);

/// For an access, such as "a read of 8 bytes", that is outside a block or in one that is gone.
Finding invalid_access(const Block& block, uintptr_t address, const std::string& access,
                       Place place);

/// Reports a new mapping that does not lie within `object`, and returns false then.
bool check_section(const Block& block, const HostObject& object);

void report_host_free(const Block& block, const Origin& origin);

/// For a block that is being unmapped or freed at `origin`.
void check_for_lost_result(const Block& block, const Origin& origin);

void report_leaks(const Memory& memory);

/// Bytes of a block that are being copied.
struct Stretch {
  Block* block;  ///< Null if they are not checked.
  uintptr_t address;
  size_t bytes;
};

void copy_to_device(const Stretch& to, uintptr_t host);
void copy_to_host(const Stretch& from, uintptr_t host, const Origin& origin);

/// A `from` without a block stands for written bytes.
void copy_on_device(const Stretch& to, const Stretch& from);

/// `flags` are those of a Site.
void check_copy_for_race(const Stretch& stretch, uint32_t flags, RaceDetector& races,
                         const LaunchRecord& record);

/// From now on, libraries may use the block unseen.
void expose(Block& block);

/// These two are for kernels too, which hold no lock. The first marks results as used, and the
/// second gives `to` a kernel's write of the states of `from`, or of written bytes if that has no
/// block.
void note_read(const Stretch& from);
void note_write(const Stretch& to, const Stretch& from = {});

/// The first of these bytes that the host has changed, and the device has not got; or null.
const uint8_t* find_stale(const Stretch& stretch);

/// Completes a finding about a race with the other access.
void add_conflict(Finding& finding, const Conflict& conflict, const LaunchRecord& own);

}  // namespace gantry::check
