# The peer: ggml with llama.cpp's own defaults, built for each CPU that is counted.
name: ggml
defaults:
  artifacts: archive
  defines: {GGML_NATIVE: OFF, GGML_OPENMP: OFF, GGML_LLAMAFILE: ON}
groups:
  - name: Linux
    targets:
      - id: spacemit-x60
        platform: linux-riscv64
        defines:
          GGML_CPU_RISCV64_SPACEMIT: ON
          GGML_CPU_REPACK: OFF
          GGML_RVV: ON
          GGML_RV_ZVFH: ON
          GGML_RV_ZFH: ON
          GGML_RV_ZICBOP: ON
          GGML_RV_ZIHINTPAUSE: ON
          GGML_RV_ZBA: ON
      - id: cortex-a76
        platform: linux-arm64
        defines: {GGML_CPU_ARM_ARCH: armv8.2-a+dotprod+fp16}
      - id: neoverse-n2
        platform: linux-arm64
        defines: {GGML_CPU_ARM_ARCH: armv8.6-a+dotprod+fp16+i8mm}
