// Kernels whose costs follow by hand, and slow programs with the versions that advice asks for.
// The arguments name one and say whether to run its fast version. It prints a checksum.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kThreads = 2048, kSide = 1024, kCount = kSide * kSide, kRounds = 24 };
static float *in, *out;
static int fast;

// A device's copy is at the host's address modulo 64, and calloc would start it inside a sector.
static void* zeroed(size_t count, size_t size) {
  return memset(aligned_alloc(256, count * size), 0, count * size);
}

static void strides(void) {
  float *one = zeroed(kThreads, 4), *two = zeroed(kThreads, 8), *far = zeroed(kThreads, 128);
  struct {
    float x, y, z;
  }* points = zeroed(kThreads, sizeof *points);
#pragma omp target teams distribute parallel for map(from : out[0 : kThreads]) \
    map(to : one[0 : kThreads], two[0 : 2 * kThreads], far[0 : 32 * kThreads], \
            points[0 : kThreads])
  for (long i = 0; i < kThreads; i++) out[i] = one[i] + two[2 * i] + far[32 * i] + points[i].y;
  free(one), free(two), free(far), free(points);
}

static void transpose(void) {
#pragma omp target teams distribute parallel for collapse(2) map(to : in[0 : kCount]) \
    map(from : out[0 : kCount])
  for (int i = 0; i < kSide; i++) {
    for (int j = 0; j < kSide; j++) out[i * kSide + j] = in[j * kSide + i];  // @transpose
  }
}

static void loop_order(void) {
  const int step_i = fast ? kSide : 1, step_j = fast ? 1 : kSide;
#pragma omp target teams distribute parallel for collapse(2) map(to : in[0 : kCount]) \
    map(from : out[0 : kCount])
  for (int i = 0; i < kSide; i++) {
    for (int j = 0; j < kSide; j++) {
      const int at = i * step_i + j * step_j;
      out[at] = 2 * in[at];  // @loop_order
    }
  }
}

static void layout(void) {
  enum { kMembers = 8, kItems = kCount / kMembers };
  const int step = fast ? 1 : kMembers;
  for (long i = 0; i < kItems; i++) in[i * step] = (float)(i % 5);
#pragma omp target teams distribute parallel for map(to : in[0 : kCount]) \
    map(from : out[0 : kItems])
  for (long i = 0; i < kItems; i++) out[i] = in[i * step] + 1;  // @layout
}

static float polynomial(float x, float sign) {
  float sum = 0;
#pragma unroll
  for (int i = 0; i < 48; i++) sum = sum * x * 0.25F + sign;
  return sum;
}

static void branches(void) {
  const int shift = fast ? 7 : 0;
#pragma omp target teams distribute parallel for map(from : out[0 : kCount])
  for (int i = 0; i < kCount; i++) {
    if (i >> shift & 1) {  // @branches
      out[i] = polynomial((float)(i >> 8 & 3), 1);
    } else {
      out[i] = polynomial(polynomial((float)(i >> 8 & 1), 2), -1);  // @else
    }
  }
}

static void banks(void) {
  enum { kTile = 64, kTeams = 1024 };
  const int row = fast ? kTile + 1 : kTile;
#pragma omp target teams num_teams(kTeams) thread_limit(kTile) map(from : out[0 : kTeams * kTile])
  {
    float tile[kTile * (kTile + 1)];
#pragma omp allocate(tile) allocator(omp_pteam_mem_alloc)
#pragma omp parallel num_threads(kTile)
    {
      const int me = omp_get_thread_num();
      for (int j = 0; j < kTile; j++) tile[j * row + me] = (float)(me + 2 * j);
#pragma omp barrier
      float sum = 0;
      for (int j = 0; j < kTile; j++) sum += tile[me * row + j];  // @banks
      out[omp_get_team_num() * kTile + me] = sum;
    }
  }
}

static void atomics(void) {
  float sum = 0;
  if (fast) {
#pragma omp target teams distribute parallel for map(to : in[0 : kCount]) reduction(+ : sum)
    for (int i = 0; i < kCount; i++) sum += in[i];
  } else {
#pragma omp target teams distribute parallel for map(to : in[0 : kCount]) map(sum)
    for (int i = 0; i < kCount; i++) {
#pragma omp atomic
      sum += in[i];  // @atomics
    }
  }
  out[0] = sum;
}

static void occupancy(void) {
  if (fast) {
#pragma omp target teams distribute parallel for map(to : in[0 : kCount]) \
    map(from : out[0 : kCount])
    for (int i = 0; i < kCount; i++) out[i] = in[i] + 1;
  } else {
#pragma omp target parallel for map(to : in[0 : kCount]) map(from : out[0 : kCount])  // @occupancy
    for (int i = 0; i < kCount; i++) out[i] = in[i] + 1;
  }
}

static void accumulate(void) {
#pragma omp target teams distribute parallel for map(to : in[0 : kCount]) map(out[0 : kCount])
  for (int i = 0; i < kCount; i++) out[i] += in[i];
}

// The host changes the input, and reads the output, only now and then.
static void mappings(void) {
#pragma omp target data map(to : in[0 : kCount]) map(out[0 : kCount]) if (fast)
  for (int round = 0; round < 8; round++) {
    if (round == 3) {
#pragma omp target update from(out[0 : kCount]) if (fast)
      in[0] = out[1];
#pragma omp target update to(in[0 : kCount]) if (fast)
    }
    accumulate();
  }
}

static void updates(void) {
#pragma omp target data map(to : in[0 : kCount]) map(out[0 : kCount])
  for (int round = 0; round < 4; round++) {
    accumulate();
    in[0] += 1;
#pragma omp target update to(in[0 : kCount]) if (!fast || round < 3)
  }
}

static void launches(void) {
  const int each = fast ? kRounds : 1;
#pragma omp target data map(out[0 : kThreads])
  for (int round = 0; round < kRounds; round += each) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < kThreads; i++) {
      for (int j = 0; j < each; j++) out[i] += 1;
    }
  }
}

int main(int count, char** words) {
  static const struct {
    const char* name;
    void (*run)(void);
  } cases[] = {{"strides", strides}, {"transpose", transpose}, {"loop_order", loop_order},
               {"layout", layout},   {"branches", branches},   {"banks", banks},
               {"atomics", atomics}, {"occupancy", occupancy}, {"mappings", mappings},
               {"updates", updates}, {"launches", launches}};
  in = zeroed(kCount, sizeof *in), out = zeroed(kCount, sizeof *out);
  for (int i = 0; i < kCount; i++) in[i] = (float)(i % 3);
  fast = count > 2;
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    if (strcmp(words[1], cases[i].name) == 0) cases[i].run();
  }
  double sum = 0;
  for (int i = 0; i < kCount; i++) sum += out[i];
  printf("%.7g\n", sum);
}
