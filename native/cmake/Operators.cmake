# The operators.
target_sources(edgequant PRIVATE
  src/ops/check.c
  src/ops/check_shapes.c
  src/ops/check_values.c
  src/ops/dispatch.c
  src/ops/formulas.c
  src/ops/fuse.c
  src/ops/list.c
  src/ops/reference.c
  src/ops/run.c
  src/ops/signature.c
  src/ops/simplify.c)
if(NOT WIN32 AND NOT APPLE)
  target_link_libraries(edgequant PRIVATE m)
endif()

# The vector kernels are compiled once for each instruction set, with that path's flags.
function(edgequant_operators path source)
  if(EQ_HAVE_${path})
    set(flags ${EQ_FLAGS_${path}} -ffp-contract=fast -fno-math-errno ${ARGN})
    target_sources(edgequant PRIVATE ${source})
    set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS "${flags}")
  endif()
endfunction()

edgequant_operators(AVX2 src/x86/ops_avx2.c)
edgequant_operators(AVX512_VNNI src/x86/ops_avx512.c)
edgequant_operators(NEON src/arm/ops_neon.c)
edgequant_operators(RVV src/riscv/ops_rvv128.c)
edgequant_operators(RVV src/riscv/ops_rvv256.c -march=rv64gcv_zvl256b)
