// Barrier of barrier.h, as team/team.cpp uses it: a region's end and the next one's start, which are
// one round, a barrier inside the region, and its end. Nobody passes early or sleeps for ever, all
// see what was written before, and the counters wrap around on the way.
//
// HOLDS: -DTHREADS=3 -DFAN_IN=3
// HOLDS: -DTHREADS=3 -DFAN_IN=2
// LONG: -DTHREADS=4 -DFAN_IN=3 -DONE_ROUND
// FINDS assertion violated: -DTHREADS=3 -DFAN_IN=3 -DARRIVAL_ORDER=RELAXED
// FINDS assertion violated: -DTHREADS=3 -DFAN_IN=2 -DLEADER_LOOKS_AT_LEAF_ONLY
// FINDS invalid end state: -DTHREADS=3 -DFAN_IN=2 -DNODES_WAKE_NOBODY

#ifndef ARRIVAL_ORDER
#define ARRIVAL_ORDER SEQ_CST
#endif

// A tree has two levels here: leaves, and the root after them.
#define IS_TREE (THREADS > FAN_IN)
#define ROOT ((THREADS + FAN_IN - 1) / FAN_IN)
#define GATE (ROOT + 1)
#define BELL (GATE + 1)
#define WORK (BELL + 1)
#define PLACES (WORK + THREADS)

#define fan_in(at)                                  \
  (at == GATE -> (IS_TREE -> 1 : THREADS) :         \
  (at == ROOT -> ROOT :                             \
  (THREADS - at * FAN_IN < FAN_IN -> THREADS - at * FAN_IN : FAN_IN)))
#define missing(at) ((round * fan_in(at) - load(at)) & 255)

#ifdef NODES_WAKE_NOBODY
#define leads(at) false
#else
#define leads(at) (at == 0 || at == ROOT)
#endif

#include "../base/store_buffer.pml"

#define ROUNDS_BEFORE 254

#define NOTHING 0
#define MAY_AWAIT_ONLY_LEADER 1
#define OPENED 2

inline count_in(at) {
  d_step {
    may_modify(ARRIVAL_ORDER);
    memory[at] = (memory[at] + 1) & 255;
    outcome = (missing(at) == 0 -> OPENED : (missing(at) == 1 -> MAY_AWAIT_ONLY_LEADER : NOTHING));
    outcome = (outcome == OPENED || at == GATE || leads(at) -> outcome : NOTHING)
  }
}

inline go_on_to(next) {
  if
  :: outcome == OPENED -> count_in(next)
  :: else
  fi
}

inline arrive() {
#if IS_TREE
  count_in((_pid / FAN_IN));
  go_on_to(ROOT);
  go_on_to(GATE)
#else
  count_in(GATE)
#endif
}

#define IS_OPEN 0
#define AWAITS_ONLY_LEADER 1

inline look(question) {
  if
  :: question == IS_OPEN -> done = ((load(GATE) - round * fan_in(GATE)) & 255) < 128
#if !IS_TREE
  :: else -> done = missing(GATE) == 1
#elif defined LEADER_LOOKS_AT_LEAF_ONLY
  :: else -> done = missing(0) == 1
#else
  :: else -> done = missing(0) == 1; done = done && missing(ROOT) == 1
#endif
  fi
}

#include "../base/bell.pml"

// Each thread notes in a plain word the last round for which it has done its work.
inline work() { store(WORK + _pid, (round - ROUNDS_BEFORE) & 255, RELAXED) }

inline expect_work_of_all() {
  d_step {
    for (scan : 0 .. THREADS - 1) { assert(load(WORK + scan) >= ((round - ROUNDS_BEFORE) & 255)) }
    outcome = NOTHING
  }
}

inline next_round() { round = (round + 1) & 255 }

inline barrier() {
  atomic { next_round(); work() }
  arrive();
  if
  :: outcome == OPENED -> ring()
  :: else -> wait_until(IS_OPEN)
  fi;
  expect_work_of_all()
}

inline join_and_fork() {
  next_round();
  wait_until(AWAITS_ONLY_LEADER);
  work();  // What the program does between the regions.
  expect_work_of_all();
  arrive();
  ring()
}

inline await_fork() {
  atomic { next_round(); work() }
  arrive();
  if
  :: outcome != NOTHING -> ring()
  :: else
  fi;
  wait_until(IS_OPEN);
  expect_work_of_all()
}

inline between_regions() {
  if
  :: _pid == 0 -> join_and_fork()
  :: else -> await_fork()
  fi
}

bool is_set_up;

active [THREADS] proctype thread() {
  BELL_LOCALS;
  byte round = ROUNDS_BEFORE, outcome;
  bool done;
  d_step {
    _pid == 0 || is_set_up;
    for (scan : 0 .. GATE) {
      memory[scan] = (is_set_up -> memory[scan] : (round * fan_in(scan)) & 255)
    }
    is_set_up = true
  }
  between_regions();
#ifndef ONE_ROUND
  barrier();
  between_regions()
#endif
}

START_MEMORY
