// No wake-up is lost: two waiters share a bell, and each has a waker that lets it go on twice.
//
// HOLDS:
// FINDS invalid end state: -DNO_LAST_LOOK
// FINDS invalid end state: -DWAKERS_ORDER=RELEASE

#ifndef WAKERS_ORDER
#define WAKERS_ORDER SEQ_CST
#endif

#define THREADS 4
#define PLACES 3
#define BELL 2
#define FLAG (_pid % 2)

#include "store_buffer.pml"

inline look(least) { done = load(FLAG) >= least }

#include "bell.pml"

active [2] proctype waiter() {
  BELL_LOCALS;
  bool done;
  wait_until(1);
  wait_until(2)
}

active [2] proctype waker() {
  BELL_LOCALS;
  store(FLAG, 1, WAKERS_ORDER);
  ring();
  store(FLAG, 2, WAKERS_ORDER);
  ring()
}

START_MEMORY
