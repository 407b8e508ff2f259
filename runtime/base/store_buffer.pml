// What the Spin models run on: memory with a store buffer for each thread, and futexes.
//
// A store that is not sequentially consistent waits in its thread's buffer, so a later load may
// pass it, and so may a later relaxed store to another place. Loads stay in order: the models
// cannot show that an acquire is missing.
//
// A model defines THREADS and PLACES first. Words have 8 bits.

#define RELAXED 0
#define RELEASE 1
#define SEQ_CST 2

#define DEPTH 3
#define NOWHERE 255

typedef Store { byte place; byte value; bit is_release }
typedef Buffer { Store stores[DEPTH]; byte count }

byte memory[PLACES];
Buffer buffers[THREADS];
byte sleeps_on[THREADS] = NOWHERE;

hidden byte scan;

#define mine buffers[_pid]
#define holds(b, i, where) (b.count > i && b.stores[i].place == (where))

#define load(where)                               \
  (holds(mine, 2, where) -> mine.stores[2].value :    \
  (holds(mine, 1, where) -> mine.stores[1].value :    \
  (holds(mine, 0, where) -> mine.stores[0].value : memory[where])))

#define store(where, what, order)                               \
  atomic {                                                      \
    mine.count < (order == SEQ_CST -> 1 : DEPTH);               \
    if                                                          \
    :: order == SEQ_CST -> memory[where] = what                 \
    :: else ->                                                  \
      mine.stores[mine.count].place = where;                    \
      mine.stores[mine.count].value = what;                     \
      mine.stores[mine.count].is_release = order == RELEASE;    \
      mine.count++                                              \
    fi                                                          \
  }

// Guards a read-modify-write, which acts on memory itself. No model has a store to the same place
// in the buffer then.
#define may_modify(order) (order == RELAXED || mine.count == 0)

inline compare_exchange(where, expected, desired, order, succeeded) {
  atomic {
    may_modify(order);
    succeeded = memory[where] == expected;
    if
    :: succeeded -> memory[where] = desired
    :: else
    fi
  }
}

// A sleeper that nobody wakes is what Spin calls an invalid end state.
inline futex_wait(where, expected) {
  if
  :: d_step { mine.count == 0; sleeps_on[_pid] = (memory[where] == expected -> where : NOWHERE) }
     sleeps_on[_pid] == NOWHERE
  :: true  // A signal.
  fi
}

inline futex_wake_all(where) {
  d_step {
    for (scan : 0 .. THREADS - 1) {
      sleeps_on[scan] = (sleeps_on[scan] == where -> NOWHERE : sleeps_on[scan])
    }
    skip
  }
}

// Any one of up to three.
inline futex_wake_one(where) {
  atomic {
    if
    :: sleeps_on[0] == where -> sleeps_on[0] = NOWHERE
    :: sleeps_on[1] == where -> sleeps_on[1] = NOWHERE
    :: sleeps_on[2] == where -> sleeps_on[2] = NOWHERE
    :: else
    fi
  }
}

#define may_pass(b, i, earlier) (!b.stores[i].is_release && b.stores[i].place != b.stores[earlier].place)

inline commit(b, i) {
  memory[b.stores[i].place] = b.stores[i].value;
  b.count--;
  for (scan : i .. DEPTH - 1) {
    b.stores[scan].place = (scan < b.count -> b.stores[scan + 1].place : 0);
    b.stores[scan].value = (scan < b.count -> b.stores[scan + 1].value : 0);
    b.stores[scan].is_release = (scan < b.count -> b.stores[scan + 1].is_release : 0)
  }
  skip
}

#define its buffers[_pid - THREADS]

// The last line of a model: a process for each buffer, which moves its stores to memory.
#define START_MEMORY                                                                        \
  active [THREADS] proctype drain() {                                                       \
    end: do                                                                                 \
    :: d_step { its.count > 0; commit(its, 0) }                                             \
    :: d_step { its.count > 1 && may_pass(its, 1, 0); commit(its, 1) }                      \
    :: d_step { its.count > 2 && may_pass(its, 2, 0) && may_pass(its, 2, 1); commit(its, 2) } \
    od                                                                                      \
  }
