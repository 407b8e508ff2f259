// Copies and fills.
#include <cstring>

#include "backends/queue.h"
#include "fakes/cuda/exports.h"
#include "fakes/cuda/memory.h"
#include "fakes/cuda/streams.h"

namespace gantry::cuda {
namespace {

/// The driver would copy pageable memory, but it would stall the caller to do so.
void check_asynchronous(api::OpaqueContext& context, api::Address address, size_t bytes) {
  if (!check_range(context, address, bytes) && !reaches_pageable_memory()) {
    reject("a stream is given the pageable memory at %#lx", address);
  }
}

Result enqueue_copy(api::OpaqueContext& context, api::Stream stream, const backend::Copy& copy) {
  if (copy.bytes == 0 || copy.rows == 0) reject("a copy is empty");
  check_asynchronous(context, copy.source, (copy.rows - 1) * copy.source_pitch + copy.bytes);
  check_asynchronous(context, copy.destination,
                     (copy.rows - 1) * copy.destination_pitch + copy.bytes);
  fake::trace("  %zu x %zu bytes", copy.rows, copy.bytes);
  return enqueue(context, stream, [copy] { backend::copy_on_host(copy); });
}

void check_end(const api::Copy3d::End& end, const api::Copy3d& box) {
  if (end.type != api::MemoryType::kUnified || end.x_bytes != 0 || end.y != 0 || end.z != 0 ||
      box.depth != 1) {
    reject("the fake copies only rectangles, by their unified addresses");
  }
  if (end.level != 0 || end.reserved != nullptr) reject("a copy sets a reserved field");
  if (end.pitch < box.width_bytes || end.pitch > kMostPitch) reject("a pitch is %zu", end.pitch);
  if (end.height < box.height) reject("a copy is higher than its memory");
}

}  // namespace

Result cuMemcpy(api::Address destination, api::Address source, size_t bytes) {
  return with_context(__func__, [&](api::OpaqueContext& context) {
    check_range(context, destination, bytes);
    check_range(context, source, bytes);
    backend::copy_on_host({.destination = destination, .source = source, .bytes = bytes});
    return Result::kSuccess;
  });
}

Result cuMemcpyAsync(api::Address destination, api::Address source, size_t bytes,
                     api::Stream stream) {
  return with_context(__func__, [&](api::OpaqueContext& context) {
    return enqueue_copy(context, stream,
                        {.destination = destination, .source = source, .bytes = bytes});
  });
}

Result cuMemcpy3DAsync(const api::Copy3d* box, api::Stream stream) {
  return with_context(__func__, [&](api::OpaqueContext& context) {
    check_end(box->source, *box);
    check_end(box->destination, *box);
    return enqueue_copy(context, stream,
                        {.destination = box->destination.address,
                         .source = box->source.address,
                         .bytes = box->width_bytes,
                         .rows = box->height,
                         .destination_pitch = box->destination.pitch,
                         .source_pitch = box->source.pitch});
  });
}

Result cuMemsetD8Async(api::Address address, unsigned char value, size_t bytes,
                       api::Stream stream) {
  return with_context(__func__, [&](api::OpaqueContext& context) {
    if (!check_range(context, address, bytes)) reject("%#lx is not the GPU's to fill", address);
    return enqueue(context, stream,
                   [=] { std::memset(reinterpret_cast<void*>(address), value, bytes); });
  });
}

}  // namespace gantry::cuda
