# Makes a link with --as-needed keep the stubs. Nothing is relocated against these names, so they
# leave no work for the loader.
  .globl gantry_stub_omp
  .globl gantry_stub_omptarget
  .globl gantry_stub_gomp

  .section .note.GNU-stack, "", @progbits
