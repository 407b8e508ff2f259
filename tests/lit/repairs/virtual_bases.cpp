// A kernel reaches the virtual bases of objects that the host has made, and of its own.
// RUN: %build-offload -Wno-openmp-mapping && %run
// RUN: %needs virtual_bases sim -O2
#include <cstdio>

#pragma omp begin declare target
struct Spacing {
  int unused = 0;
};
struct Step {
  int step = 7;
};
struct Grid : Spacing, Step {
  int cells = 1;
  virtual int work() { return cells; }
  virtual Grid* self() { return this; }
};
struct Fluid : virtual Grid {
  int viscosity = 2;
  int work() override { return cells + viscosity; }
};
struct Heat : virtual Grid {
  int conductivity = 3;
  int flux() { return step * conductivity; }
};
struct Convection : Fluid, Heat {
  int buoyancy = 4;
  int work() override { return cells + viscosity + conductivity + buoyancy; }
  Convection* self() override { return this; }
};
#pragma omp end declare target

// It has no virtual function, and maps itself while a larger object is under construction.
struct Probe : virtual Step {
  int seen = 0;
  Probe();
};
struct Station : Probe {
  char name[40] = "";
};

__attribute__((noinline)) int step_of(Probe* probe) {
  int step = 0;
#pragma omp target map(from : step)
  step = probe->step;
  return step;
}

Probe::Probe() {
  char* begin = reinterpret_cast<char*>(this);
  char* end = reinterpret_cast<char*>(static_cast<Step*>(this) + 1);
#pragma omp target data map(to : begin[0 : end - begin])
  seen = step_of(this);
}

int failures = 0;

void expect(const char* what, int got, int wanted) {
  if (got != wanted) std::printf("%s: got %d, not %d\n", what, got, wanted);
  failures += got != wanted;
}

__attribute__((noinline)) void use(Heat* heat, Grid* grid, int (Grid::*member)()) {
  int flux, work, by_member, covariant, whole, own;
#pragma omp target map(from : flux, work, by_member, covariant, whole, own) firstprivate(member)
  {
    flux = heat->flux();
    work = grid->work();
    by_member = (grid->*member)();
    covariant = grid->self() == grid;
    whole = static_cast<Convection*>(dynamic_cast<void*>(grid))->buoyancy;
    Convection made_here;
    own = made_here.flux();
  }
  expect("flux", flux, 21);
  expect("work", work, 10);
  expect("by_member", by_member, 10);
  expect("covariant", covariant, 1);
  expect("whole", whole, 4);
  expect("own", own, 21);
}

int main() {
  Convection convection;
#pragma omp target data map(to : convection)
  use(&convection, &convection, &Grid::work);
  expect("under construction", Station().seen, 7);
  return failures;
}
