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
          wheel: pytest -q --numprocesses=auto -m "not slow" --pyargs numpy._core
          requires: [pytest, pytest-xdist, hypothesis]
          timeout: 14400
