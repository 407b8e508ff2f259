// Lock of lock.h: three threads take it in all TURNS times. It has one holder at a time, who sees what the
// last one wrote, and nobody sleeps for ever.
//
// HOLDS: -DTURNS=4
// LONG: -DTURNS=9
// FINDS invalid end state: -DTURNS=3 -DFORGETS_OTHER_SLEEPERS
// FINDS assertion violated: -DTURNS=3 -DUNLOCK_ORDER=RELAXED

#ifndef UNLOCK_ORDER
#define UNLOCK_ORDER RELEASE
#endif

#define THREADS 3
#define PLACES 2
#define WORD 0
#define DATA 1

#include "store_buffer.pml"

#define SLEEPERS 1
#define TAG (_pid + 1)

byte entries;

inline try_store() { compare_exchange(WORD, 0, held, RELAXED, has_lock) }

inline spin_to_store() {
  do
  :: if
    :: load(WORD) >> 1 == 0 -> try_store()
    :: else
    fi;
    if
    :: !has_lock
    :: break
    fi
  od
}

inline lock_contended() {
  do
  :: spin_to_store();
    if
    :: has_lock -> break
    :: else -> word = load(WORD)
    fi;
    if
    :: word != 0 -> compare_exchange(WORD, word, word | SLEEPERS, SEQ_CST, is_marked)
    :: else
    fi;
    if
    :: is_marked ->
      futex_wait(WORD, (word | SLEEPERS));
#ifndef FORGETS_OTHER_SLEEPERS
      held = held | SLEEPERS
#endif
    :: else
    fi;
    atomic { word = 0; is_marked = false }
  od
}

inline lock() {
  held = TAG << 1;
  try_store();
  if
  :: !has_lock -> lock_contended()
  :: else
  fi
}

inline unlock() {
  d_step { may_modify(UNLOCK_ORDER); word = memory[WORD]; memory[WORD] = 0; has_lock = false }
  if
  :: word & SLEEPERS -> futex_wake_one(WORD)
  :: else
  fi;
  atomic { word = 0; held = 0 }
}

active [THREADS] proctype thread() {
  byte held, word, turn;
  bool has_lock, is_marked;
  for (turn : 1 .. (TURNS + _pid) / THREADS) {
    lock();
    atomic { assert(load(WORD) >> 1 == TAG && load(DATA) == entries); entries++ }
    store(DATA, entries, RELAXED);
    unlock()
  }
}

START_MEMORY
