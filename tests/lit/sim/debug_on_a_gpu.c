// PTX that says `debug` is not optimised. An optimised image must not, whatever its -g.
// RUN: %build-sim -O2 -g --offload-arch=sim && rm -rf %t.d && %gantry inspect --extract %t.d %t
// RUN: cat %t.d/* | %jit sm_90 | FileCheck %s
// CHECK: .target sm_90{{$}}
int main(void) {
  int result = 1;
#pragma omp target map(from : result)
  result = 0;
  return result;
}
