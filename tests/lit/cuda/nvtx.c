// A profiler that is injected as Nsight is, through NVIDIA's own header, sees each construct.
// REQUIRES: cuda-toolkit
// RUN: %cc -DPROFILER -I%{cuda-toolkit}/include -shared -fPIC %s -o %t.so
// RUN: %{build} -g && env NVTX_INJECTION64_PATH=%t.so %run | FileCheck %s
// RUN: %run | count 0
#include <stdio.h>

#if defined(PROFILER) && __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>

static int push(const char* text) { return printf("push %s\n", text); }
static int pop(void) { return printf("pop\n"); }
static nvtxRangeId_t start(const char* text) { return printf("start %s\n", text) > 0 ? 77 : 0; }
static void end(nvtxRangeId_t range) { printf("end %d\n", (int)range); }

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table) {
  const NvtxExportTableCallbacks* callbacks = get_table(NVTX_ETID_CALLBACKS);
  const NvtxExportTableVersionInfo* version = get_table(NVTX_ETID_VERSIONINFO);
  NvtxFunctionTable table = NULL;
  unsigned size = 0;
  if (callbacks->struct_size != sizeof *callbacks || version->struct_size != sizeof *version)
    return 0;
  if (!callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &size)) return 0;
  *table[NVTX_CBID_CORE_RangePushA] = (NvtxFunctionPointer)push;
  *table[NVTX_CBID_CORE_RangePop] = (NvtxFunctionPointer)pop;
  *table[NVTX_CBID_CORE_RangeStartA] = (NvtxFunctionPointer)start;
  *table[NVTX_CBID_CORE_RangeEnd] = (NvtxFunctionPointer)end;
  return size >= NVTX_CBID_CORE_SIZE;
}
#else
int main(void) {
  int value = 0;
  // CHECK: push omp target enter data {{.*}}nvtx.c:[[@LINE+2]]
  // CHECK-NEXT: pop
#pragma omp target enter data map(to : value)
  // CHECK-NEXT: push omp target {{.*}}nvtx.c:[[@LINE+2]]
  // CHECK-NEXT: pop
#pragma omp target map(value)
  value++;
  // CHECK-NEXT: start omp target {{.*}}nvtx.c:[[@LINE+2]]
  // CHECK-NEXT: end 77
#pragma omp target map(value) nowait
  value++;
#pragma omp taskwait
}
#endif
