// A mapped object whose virtual table no device code defines is refused, as for a real GPU.
// REQUIRES: cpu-device
// RUN: %cxx -DFOR_HOST_ONLY -c %s -o %t.o
// RUN: not %cxx -w -O2 -fopenmp --offload-arch=sim %s %t.o -o %t 2>&1 | FileCheck %s
// CHECK: gantry: no device code defines 'vtable for Mesh'
struct Mesh {
  int cells = 7;
  virtual void refine();
};

#ifdef FOR_HOST_ONLY
void Mesh::refine() {}
#else
int main() {
  Mesh mesh;
  int cells = 0;
#pragma omp target map(to : mesh) map(from : cells)
  cells = mesh.cells;
  return cells != 7;
}
#endif
