// OpenMP 6.0's routines that find memory for a set of devices. The memory is always the host's, so
// the set decides only whether the result is a target memory space.
#include <omp.h>

#include <algorithm>
#include <span>

#include "abi/export.h"
#include "memory/space.h"

using namespace gantry;

namespace {

std::span<const int> list_of(int count, const int* items) {
  if (count <= 0 || items == nullptr) return {};
  return {items, static_cast<size_t>(count)};
}

bool is_host(int device) { return device == omp_initial_device || device == omp_get_num_devices(); }

/// Whether the list has something in it, and nothing but the host and devices that exist.
bool is_valid(std::span<const int> devices) {
  return !devices.empty() && std::ranges::all_of(devices, [](int device) {
    return is_host(device) || (device >= 0 && device < omp_get_num_devices());
  });
}

omp_memspace_handle_t space_for(std::span<const int> devices, omp_memspace_handle_t space) {
  if (!is_valid(devices)) return omp_null_mem_space;
  const bool for_devices = !std::ranges::all_of(devices, is_host);
  return static_cast<omp_memspace_handle_t>(memory::shared_space(space, for_devices));
}

omp_allocator_handle_t allocator_for(std::span<const int> devices, omp_memspace_handle_t space) {
  if (!is_valid(devices)) return omp_null_allocator;
  return static_cast<omp_allocator_handle_t>(memory::allocator_of_space(space));
}

}  // namespace

GANTRY_API omp_memspace_handle_t omp_get_device_memspace(int device, omp_memspace_handle_t space) {
  return space_for({&device, 1}, space);
}

GANTRY_API omp_memspace_handle_t omp_get_device_and_host_memspace(int device,
                                                                  omp_memspace_handle_t space) {
  return space_for({&device, 1}, space);
}

GANTRY_API omp_memspace_handle_t omp_get_devices_memspace(int count, const int* devices,
                                                          omp_memspace_handle_t space) {
  return space_for(list_of(count, devices), space);
}

GANTRY_API omp_memspace_handle_t omp_get_devices_and_host_memspace(int count, const int* devices,
                                                                   omp_memspace_handle_t space) {
  return space_for(list_of(count, devices), space);
}

GANTRY_API omp_memspace_handle_t omp_get_devices_all_memspace(omp_memspace_handle_t space) {
  return static_cast<omp_memspace_handle_t>(memory::shared_space(space, omp_get_num_devices() > 0));
}

GANTRY_API omp_allocator_handle_t omp_get_device_allocator(int device,
                                                           omp_memspace_handle_t space) {
  return allocator_for({&device, 1}, space);
}

GANTRY_API omp_allocator_handle_t omp_get_device_and_host_allocator(int device,
                                                                    omp_memspace_handle_t space) {
  return allocator_for({&device, 1}, space);
}

GANTRY_API omp_allocator_handle_t omp_get_devices_allocator(int count, const int* devices,
                                                            omp_memspace_handle_t space) {
  return allocator_for(list_of(count, devices), space);
}

GANTRY_API omp_allocator_handle_t omp_get_devices_and_host_allocator(int count, const int* devices,
                                                                     omp_memspace_handle_t space) {
  return allocator_for(list_of(count, devices), space);
}

GANTRY_API omp_allocator_handle_t omp_get_devices_all_allocator(omp_memspace_handle_t space) {
  return static_cast<omp_allocator_handle_t>(memory::allocator_of_space(space));
}

GANTRY_API int omp_get_memspace_num_resources(omp_memspace_handle_t space) {
  return memory::resource_count(space);
}

GANTRY_API omp_memspace_handle_t omp_get_submemspace(omp_memspace_handle_t space, int count,
                                                     const int* resources) {
  return static_cast<omp_memspace_handle_t>(memory::subspace(space, list_of(count, resources)));
}
