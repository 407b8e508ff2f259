// What a kernel may use of <stdlib.h>, <string.h>, complex numbers and the C++ library.
// RUN: %build-offload -D_GLIBCXX_ASSERTIONS -Wno-openmp-mapping && %run
#include <array>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "check.h"

static int compare(const void* left, const void* right) {
  return *static_cast<const int*>(left) - *static_cast<const int*>(right);
}

// The same on the host, whose library is the reference.
static std::array<long, 16> results(const char* text, int three) {
  int values[] = {5, three, 9, 1, 7, three};
  qsort(values, 6, sizeof(int), compare);
  const int seven = 7;
  char joined[32] = "ab";
  strncat(strcat(joined, "cd"), text, three);
  char* end = nullptr;
  const long parsed = strtol(text, &end, 0);
  std::vector<int> grown;
  for (int i = 0; i < 10 * three; ++i) grown.push_back(i);
  const _Complex double quotient =
      __builtin_complex(14.0, 2.0 * three) / __builtin_complex(1.0 * three, 1.0 - three);
  return {values[0] + 10 * values[2] + 100 * values[5],
          static_cast<int*>(bsearch(&seven, values, 6, sizeof(int), compare)) - values,
          static_cast<long>(strlen(joined)),
          parsed,
          end - text,
          atoi(text + 7),
          labs(-three),
          div(17, three).rem,
          strchr(text, '1') - text,
          strrchr(text, '1') - text,
          strstr(text, "12") - text,
          static_cast<long>(strspn(text, " -0")),
          strpbrk(text, "fx") - text,
          strtol("99999999999999999999", nullptr, 10),
          grown.at(20),
          static_cast<long>(__imag__ quotient * 1000)};
}

int main(int count, char** words) {
  char text[] = " -0x1f; 121";
  std::array<long, 16> on_device{};
#pragma omp target map(on_device)
  on_device = results(text, count + 2);
  for (int i = 0; i < 16; ++i) CHECK_EQ(on_device[i], results(text, count + 2)[i]);
}
