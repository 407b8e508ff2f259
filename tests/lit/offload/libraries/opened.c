// Libraries are opened and closed in any order. Each load starts with fresh device globals, and
// memory and threads stay flat, whether or not the program itself uses OpenMP.
// DEFINE: %{library} = %cc -fopenmp %offload-flags -fPIC -shared
// Under QEMU the process grows by itself.
// UNSUPPORTED: emulated
// RUN: %{library} -DSTEP=2 %S/Inputs/counter.c -o %t.two.so
// RUN: %{library} -DSTEP=3 %S/Inputs/counter.c -o %t.three.so
// RUN: %build-offload && %run %t.two.so %t.three.so
// RUN: %cc -I%S/../../support %s -o %t -ldl && %run %t.two.so %t.three.so

#include <dirent.h>
#include <dlfcn.h>

#include "check.h"
#include "process.h"

static void* load(const char* path) {
  void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  CHECK(library);
  return library;
}

static int advance(void* library) { return ((int (*)(void))dlsym(library, "advance"))(); }

static int open_files(void) {
  DIR* directory = opendir("/proc/self/fd");
  CHECK(directory);
  int count = 0;
  while (readdir(directory)) count++;
  closedir(directory);
  return count;
}

static void cycle(const char* two_path, const char* three_path) {
  void* two = load(two_path);
  CHECK_EQ(advance(two), 2);
  void* three = load(three_path);
  CHECK_EQ(advance(three), 3);
  CHECK_EQ(advance(two), 4);
  CHECK_EQ(dlclose(two), 0);
  two = load(two_path);
  CHECK_EQ(advance(three), 6);
  CHECK_EQ(advance(two), 2);
  CHECK_EQ(dlclose(three), 0);
  CHECK_EQ(dlclose(two), 0);
  // A library may also go before any of its code has run.
  CHECK_EQ(dlclose(load(three_path)), 0);
}

int main(int argc, char** argv) {
  CHECK_EQ(argc, 3);
  for (int round = 0; round < 10; round++) cycle(argv[1], argv[2]);
  const long memory = resident_kib();
  const long threads = live_threads();
  const int files = open_files();
  for (int round = 0; round < 40; round++) cycle(argv[1], argv[2]);
  CHECK_MEMORY(resident_kib() - memory < 1024);
  CHECK(live_threads() <= threads);
  CHECK_EQ(open_files(), files);
}
