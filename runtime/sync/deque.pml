// Deque of deque.h: the owner pushes and pops in any order, while thieves take or leave the top
// item. Every item is taken once, and none while a thief inspects it. The first capacity is one, so
// that the slots grow and are reused. lock.pml stands for the lock.
//
// HOLDS: -DTHIEVES=2 -DATTEMPTS=2 -DITEMS=3
// LONG: -DTHIEVES=2 -DATTEMPTS=3 -DITEMS=4
// FINDS assertion violated: -DTHIEVES=1 -DATTEMPTS=1 -DITEMS=2 -DPOP_ORDER=RELEASE
// FINDS assertion violated: -DTHIEVES=1 -DATTEMPTS=1 -DITEMS=2 -DCLAIM_ORDER=RELEASE
// FINDS assertion violated: -DTHIEVES=1 -DATTEMPTS=1 -DITEMS=2 -DPUSH_ORDER=RELAXED

#ifndef POP_ORDER
#define POP_ORDER SEQ_CST
#endif
#ifndef CLAIM_ORDER
#define CLAIM_ORDER SEQ_CST
#endif
#ifndef PUSH_ORDER
#define PUSH_ORDER SEQ_CST
#endif

#define THREADS (1 + THIEVES)
#define BOTTOM 0
#define TOP 1
#define CLAIMED 2
#define CAPACITY 3
#define SLOTS 4  // Holds the place of the array. One of n slots lies at SLOTS + n.
#define PLACES (SLOTS + 8)

#include "../base/store_buffer.pml"

#define slot(position) (load(SLOTS) + ((position) & (load(CAPACITY) - 1)))

// Items are numbered from 1.
bool is_queued[ITEMS + 1];
bool is_locked;

inline lock() { d_step { !is_locked; is_locked = true } }
inline unlock() { d_step { may_modify(RELEASE); is_locked = false } }

inline take() {
  d_step { assert(is_queued[load(slot(position))]); is_queued[load(slot(position))] = false }
}

inline grow() {
  capacity = (load(CAPACITY) == 0 -> 1 : 2 * load(CAPACITY));
  lock();
  known_top = load(TOP);
  for (position : known_top .. load(BOTTOM) - 1) {
    store(SLOTS + capacity + (position & (capacity - 1)), load(slot(position)), RELAXED)
  }
  atomic {  // The old array is freed.
    for (scan : load(SLOTS) .. load(SLOTS) + load(CAPACITY) - 1) { memory[scan] = 0 }
    position = 0
  }
  store(SLOTS, SLOTS + capacity, RELAXED);
  store(CAPACITY, capacity, RELAXED);
  unlock()
}

#define looks_full (load(BOTTOM) - known_top >= capacity)

inline push() {
  if
  :: looks_full ->
    known_top = load(TOP);
    if
    :: looks_full -> grow()
    :: else
    fi
  :: else
  fi;
  d_step { pushed++; is_queued[pushed] = true }
  store(slot(load(BOTTOM)), pushed, RELAXED);
  store(BOTTOM, load(BOTTOM) + 1, PUSH_ORDER)
}

inline pop_contested() {
  lock();
  known_top = load(TOP);
  if
  :: known_top <= position -> take()
  :: else -> store(BOTTOM, position + 1, SEQ_CST)
  fi;
  unlock()
}

#define may_pop (load(BOTTOM) - 1 >= known_top)

inline pop() {
  position = load(BOTTOM) - 1;
  store(BOTTOM, position, POP_ORDER);
  if
  :: load(CLAIMED) <= position -> take()
  :: else -> pop_contested()
  fi;
  position = 0
}

// A quick thief that finds the lock taken does nothing, so only the thorough one is here.
inline steal() {
  position = load(TOP);
  if
  :: position < load(BOTTOM) ->
    lock();
    position = load(TOP);
    store(CLAIMED, position + 1, CLAIM_ORDER);
    if
    :: position < load(BOTTOM) ->
      assert(is_queued[load(slot(position))]);
      if
      :: take(); store(TOP, position + 1, RELEASE)
      :: assert(is_queued[load(slot(position))]); store(CLAIMED, position, SEQ_CST)
      fi
    :: else -> store(CLAIMED, position, SEQ_CST)
    fi;
    unlock()
  :: else
  fi;
  position = 0
}

active proctype owner() {
  byte known_top, capacity, position, pushed;
  do
  :: pushed < ITEMS -> push()
  :: may_pop -> pop()
  :: else -> break
  od;
  atomic { for (scan : 1 .. ITEMS) { assert(!is_queued[scan]) } }
}

active [THIEVES] proctype thief() {
  byte position, attempt;
  for (attempt : 1 .. ATTEMPTS) { steal() }
}

START_MEMORY
