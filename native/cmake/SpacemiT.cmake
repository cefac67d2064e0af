# SpacemiT's matrix unit. Its instructions are spelled as numbers, so any compiler will do that has
# Zvfh, vector registers in inline assembly, and `.insn`.
edgequant_path(IME src/riscv/ime1.c
  "#include <riscv_vector.h>
   vint32m2_t f(vint32m2_t c, vfloat16m1_t a) {
     __asm__(\".insn 4,0xE210312B\" : \"+&vr\"(c) : \"vr\"(__riscv_vfwcvt_f(a, 1)) : \"vl\", \"vtype\");
     return c;
   }"
  -march=rv64gcv_zvfh -fno-strict-aliasing)
if(EQ_HAVE_IME)
  foreach(part backend board info memory tcm workers)
    target_sources(edgequant PRIVATE src/riscv/spacemit/${part}.c)
  endforeach()
  target_sources(edgequant PRIVATE src/riscv/ime2.c)
  set_source_files_properties(src/riscv/ime2.c PROPERTIES COMPILE_OPTIONS "${EQ_FLAGS_IME}")
  # A new worker must reach its core without vector code, be it ours or the lazy linker's.
  set_source_files_properties(src/riscv/spacemit/workers.c PROPERTIES COMPILE_OPTIONS -march=rv64gc)
  target_link_options(edgequant PRIVATE LINKER:-z,now)
  target_link_libraries(edgequant PRIVATE ${CMAKE_DL_LIBS})
endif()
