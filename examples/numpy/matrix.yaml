# Meson, with its own core tests on riscv64. For the sdist numpy==2.6.0.
name: numpy

groups:
  - name: Linux
    targets:
      - id: linux-riscv64
        platform: linux-riscv64
        artifacts: wheel
        python: 3.13
        defines: {blas: none, lapack: none}
        smoke:
          cpus: rv64gc
          # The first four compile modules of their own, and the last starts 500 threads.
          wheel: >-
            pytest -q --numprocesses=auto -m "not slow" --pyargs numpy._core -k "not
            (test_mem_policy.py or test_array_interface.py or test_cython.py or test_limited_api.py
            or test_multithreaded_array_printing)"
          requires: [pytest, pytest-xdist, hypothesis]
          timeout: 14400
