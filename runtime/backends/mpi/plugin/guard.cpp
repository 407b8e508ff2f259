// Preloaded into a program that runs with `--devices mpi`. Its own first collective call would wait
// for ever for ranks that do not run the program, so it is stopped when it starts MPI.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

// NOLINTBEGIN(readability-identifier-naming): the names are MPI's.
extern "C" {

int MPI_Init() {
  std::fflush(stdout);
  std::fputs(
      "gantry: error: this program calls MPI itself, but with `--devices mpi` only rank 0 runs it, "
      "and the other ranks serve devices\n"
      "  leave `mpi` out of the list: every rank then runs the program, on its own devices\n",
      stderr);
  _exit(EXIT_FAILURE);
}

[[gnu::alias("MPI_Init")]] int MPI_Init_thread();
[[gnu::alias("MPI_Init")]] int mpi_init_();
[[gnu::alias("MPI_Init")]] int mpi_init_thread_();
[[gnu::alias("MPI_Init")]] int mpi_init_f08_();
[[gnu::alias("MPI_Init")]] int mpi_init_thread_f08_();

// Libraries ask first, and must not take Gantry's MPI for the program's.
int MPI_Initialized(int* has_started) { return *has_started = 0; }
void mpi_initialized_(int* has_started, int* error) { *error = MPI_Initialized(has_started); }

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
