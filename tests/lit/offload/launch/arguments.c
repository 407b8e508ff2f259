// Scalars of each type arrive by value; firstprivate arrays are copies that are never mapped.
// RUN: %build-offload && %run

#include <complex.h>
#include <stdint.h>

#include "check.h"
#include "device.h"

#define FOUR(each, name) each(name##0) each(name##1) each(name##2) each(name##3)
#define SIXTEEN(each, name) \
  FOUR(each, name##0) FOUR(each, name##1) FOUR(each, name##2) FOUR(each, name##3)
#define DECLARE(name) int name = ++count;
#define MIX(name) hash = hash * 31 + (name);

// Defines a function whose kernel takes the listed variables and one more.
#define PASS(function, list)                                             \
  static void function(void) {                                           \
    int count = 0;                                                       \
    unsigned hash = 0;                                                   \
    list(DECLARE) _Pragma("omp target map(tofrom : hash)") { list(MIX) } \
    const unsigned on_device = hash;                                     \
    hash = 0;                                                            \
    list(MIX) CHECK_EQ(on_device, hash);                                 \
  }

#define LIST_4(each) FOUR(each, a)
#define LIST_5(each) LIST_4(each) each(b)
#define LIST_6(each) LIST_5(each) each(c)
#define LIST_16(each) SIXTEEN(each, a)
#define LIST_65(each) LIST_16(each) SIXTEEN(each, b) SIXTEEN(each, c) SIXTEEN(each, d) each(e)
PASS(pass_4, LIST_4)
PASS(pass_5, LIST_5)
PASS(pass_6, LIST_6)
PASS(pass_16, LIST_16)
PASS(pass_65, LIST_65)

static void scalars(void) {
  signed char tiny = -3;
  uint64_t wide = UINT64_MAX - 1;
  float single = 0.25F;
  double real = -1e300;
  double complex pair = 1 + 2 * I;
  int right = 0;
#pragma omp target map(from : right)
  {
    right = tiny == -3 && wide == UINT64_MAX - 1 && single == 0.25F && real == -1e300 &&
            pair == 1 + 2 * I;
    tiny = 0;
    pair = 0;
  }
  CHECK(right);
  CHECK(tiny == -3 && pair != 0);
}

static void private_arrays(int length) {
  char odd[3] = {1, 2, 3};
  double small[2] = {10, 20};
  int large[length];
  large[length - 1] = 100;
  double sum = 0;
  // The kernel gets the host's present values, not those of the mapping.
#pragma omp target data map(to : small)
  for (int round = 1; round <= 3; round++) {
    small[1] = 20 * round;
#pragma omp target firstprivate(odd, small, large) map(from : sum)
    {
      sum = odd[2] + small[1] + large[length - 1];
      odd[2] = 0;
      large[length - 1] = 0;
    }
    CHECK_EQ(sum, 103 + 20 * round);
  }
  CHECK(!is_mapped(large) && !is_mapped(odd));
}

int main(void) {
  require_device();
  pass_4();
  pass_5();
  pass_6();
  pass_16();
  pass_65();
  scalars();
  private_arrays(5);
  private_arrays(5000);
}
