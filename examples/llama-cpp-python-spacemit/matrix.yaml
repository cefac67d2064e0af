# llama.cpp's own IME1 kernels, which have run on real boards, as a check of the simulator.
# `nox -s spacemit` puts these files, packaging/ and the model into the unpacked sdist
# llama-cpp-python==0.3.38, and releases it.
name: llama-cpp-python
groups:
  - name: Linux
    targets:
      - id: spacemit
        platform: linux-riscv64
        baseline: spacemit-x60
        artifacts: wheel
        defines:
          GGML_CPU_RISCV64_SPACEMIT: ON
          GGML_CPU_REPACK: OFF
          LLAMA_OPENSSL: OFF
          GGML_RVV: ON
          GGML_RV_ZVFH: ON
          GGML_RV_ZFH: ON
          GGML_RV_ZICBOP: ON
          GGML_RV_ZIHINTPAUSE: ON
          GGML_RV_ZBA: ON
          LLAVA_BUILD: OFF
          CMAKE_PROJECT_llama_cpp_INCLUDE: adjustments.cmake
        smoke:
          sources: [continue_text.py, model.gguf]
          wheel: python continue_text.py model.gguf "Monday, Tuesday, Wednesday," 4
          # What llama.cpp gives on x86-64.
          expect: ["tokens: 14963 28 11655 28", "text: Monday, Tuesday, Wednesday, Thursday, Friday,"]
          must-count: matrix-instructions
          must-not-count: rejected-matrix-instructions
          timeout: 1800
