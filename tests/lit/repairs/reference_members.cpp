// Two members that are references must be mappable by one construct.
// RUN: %build-offload && %run
// RUN: %needs reference_members cpu -O2
#include <cstdio>

struct View {
  int (&row)[4];
  int& count;
};

int main() {
  int values[4] = {1, 2, 3, 4}, total = 6;
  View view{values, total};
#pragma omp target map(tofrom : view.row, view.count)
  {
    view.row[2] += 10;
    view.count += 1;
  }
  std::printf("%d %d, want 13 7\n", values[2], total);
  return values[2] != 13 || total != 7;
}
