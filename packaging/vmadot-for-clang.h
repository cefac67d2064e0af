// SpacemiT's GCC assembles `vmadot`, which other compilers lack or call `smt.vmadot`.
// Compile with `-include vmadot-for-clang.h` to build code that was written for it.
__asm__(".macro vmadot d, a, b\n.insn r 0x2b, 3, 0x71, \\d, \\a, \\b\n.endm\n"
        ".macro vmadotsu d, a, b\n.insn r 0x2b, 2, 0x71, \\d, \\a, \\b\n.endm\n"
        ".macro vmadotus d, a, b\n.insn r 0x2b, 1, 0x71, \\d, \\a, \\b\n.endm\n"
        ".macro vmadotu d, a, b\n.insn r 0x2b, 0, 0x71, \\d, \\a, \\b\n.endm\n");
