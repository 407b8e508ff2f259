// A stub's only symbol. Nothing reads it: keep_stubs.s names it so that linkers keep the stub.
extern "C" const char GANTRY_STUB_MARKER = 0;
