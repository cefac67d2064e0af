// Stands for -ffloat-store, which matters only where registers are wider than variables.
#if __FLT_EVAL_METHOD__ == 2
#error "-ffloat-store is GCC's, and clang cannot round x87 variables; use -msse2 -mfpmath=sse"
#endif
