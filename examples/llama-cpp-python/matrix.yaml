# C++ libraries loaded through ctypes. For the sdist llama-cpp-python==0.3.38.
name: llama-cpp-python
defaults:
  artifacts: wheel
  defines: {LLAVA_BUILD: OFF}
  smoke:
    requires: [pytest, scipy, huggingface-hub]
    sources: [tests, vendor/llama.cpp/models/ggml-vocab-llama-spm.gguf]
    # Its other tests download models.
    wheel: pytest tests/test_llama.py -k "tokenization or version"
    timeout: 900

groups:
  - name: Linux
    targets:
      - {id: linux-x64, platform: linux-x64}
      - {id: linux-arm64, platform: linux-arm64}
      - id: linux-riscv64
        platform: linux-riscv64
        # ggml takes this macro to mean that V is on, and clang always defines it.
        env: {CFLAGS: -U__riscv_v_intrinsic, CXXFLAGS: -U__riscv_v_intrinsic}
        # ggml picks these when it is compiled, and a plain rv64gc core has none of them.
        defines: {GGML_RVV: OFF, GGML_RV_ZFH: OFF, GGML_RV_ZVFH: OFF, GGML_RV_ZICBOP: OFF, GGML_RV_ZIHINTPAUSE: OFF}
