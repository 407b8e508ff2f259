/* What -lomp and -lomptarget link. With the stubs loaded, a library opened later cannot bring in
   another runtime. Clang calls libatomic for atomic constructs on wide types. */
INPUT(keep_stubs.o ../../libgantry.so ../compat/libomp.so.5 ../compat/libomptarget.so.22.1
      ../compat/libgomp.so.1)
INPUT(AS_NEEDED(-latomic))
