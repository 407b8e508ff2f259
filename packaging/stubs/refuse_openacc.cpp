// What every routine of OpenACC is in the stub for libgomp.
extern "C" void gantry_refuse_openacc();
extern "C" void refuse_openacc() { gantry_refuse_openacc(); }
