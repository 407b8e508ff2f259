// Bell and Backoff of wait.h, for the models that wait. BELL is the place of the bell's word.

#define ARMED 1

// A thread that rings or waits declares these.
#define BELL_LOCALS byte word; bool disarmed

inline ring() {
  if
  :: load(BELL) & ARMED ->
    word = load(BELL);
    atomic {
      if
      :: word & ARMED -> compare_exchange(BELL, word, word + 1, SEQ_CST, disarmed)
      :: else
      fi;
      word = 0
    }
    if
    :: disarmed -> atomic { futex_wake_all(BELL); disarmed = false }
    :: else
    fi
  :: else
  fi
}

inline arm() {
  d_step { may_modify(SEQ_CST); memory[BELL] = memory[BELL] | ARMED; word = memory[BELL] }
}

// wait_until(). The model's look(condition) sets `done`, in as many steps as the code takes. A look
// that fails changes nothing, so the last look of the spinning stands for all of them.
inline wait_until(condition) {
  do
  :: look(condition);
    if
    :: done -> break
    :: else ->
      arm();
#ifndef NO_LAST_LOOK
      look(condition);
#endif
      if
      :: done -> break
      :: else -> futex_wait(BELL, word); word = 0
      fi
    fi
  od;
  atomic { done = false; word = 0 }
}
