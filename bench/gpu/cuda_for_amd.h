// What kernels.cu needs of CUDA when Clang compiles it for amdgcn, with no ROCm installed.
#pragma once

#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define GANTRY_INLINE __attribute__((device, always_inline)) inline

struct Extent {
  unsigned x, y, z;
};

#define GANTRY_EXTENT(name)                                                                     \
  Extent {                                                                                      \
    __builtin_amdgcn_##name##_x(), __builtin_amdgcn_##name##_y(), __builtin_amdgcn_##name##_z() \
  }
#define threadIdx GANTRY_EXTENT(workitem_id)
#define blockIdx GANTRY_EXTENT(workgroup_id)
#define blockDim GANTRY_EXTENT(workgroup_size)
#define gridDim Extent{__builtin_amdgcn_grid_size_x() / __builtin_amdgcn_workgroup_size_x(), 1, 1}

GANTRY_INLINE void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

GANTRY_INLINE double __shfl_down_sync(unsigned /*lanes*/, double value, int step) {
  const auto bits = __builtin_bit_cast(unsigned long, value);
  const unsigned lane = __builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0)) + step;
  const unsigned low = __builtin_amdgcn_ds_bpermute(4 * lane, bits);
  const unsigned long high = __builtin_amdgcn_ds_bpermute(4 * lane, bits >> 32);
  return __builtin_bit_cast(double, high << 32 | low);
}

// It only traps, where Gantry's also prints its message.
GANTRY_INLINE void __assert_fail(const char* /*what*/, const char* /*file*/, unsigned /*line*/,
                                 const char* /*function*/) {
  __builtin_trap();
}
