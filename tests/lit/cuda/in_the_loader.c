// A library's constructor and destructor may offload, although the loader's lock is then held: even
// as the first users of the driver.
// RUN: %{build} -DLIBRARY -fPIC -shared -o %t.so
// RUN: %cc -I%S/../support %s -o %t -ldl && %run %t.so | FileCheck %s
// CHECK: opened
// CHECK-NEXT: closed

#include <dlfcn.h>

#include "check.h"

#ifdef LIBRARY
#include "device.h"

static void on_closing(void) {
  require_device();
  puts("closed");
}

__attribute__((constructor)) static void on_opening(void) {
  require_device();
  puts("opened");
  atexit(on_closing);
}
#else
int main(int argc, char** argv) {
  CHECK_EQ(argc, 2);
  void* library = dlopen(argv[1], RTLD_NOW);
  CHECK(library);
  CHECK_EQ(dlclose(library), 0);
}
#endif
