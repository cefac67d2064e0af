# pybind11, and a shared library of kernels. For the sdist awkward-cpp==60.
name: awkward-cpp
defaults:
  python: 3.13
  artifacts: wheel
  smoke:
    requires: pytest
    wheel: pytest {project}/tests-cpu-kernels-explicit -k ListOffsetArray
    timeout: 900

groups:
  - name: Linux
    targets:
      - {id: linux-x64, platform: linux-x64}
      - {id: linux-arm64, platform: linux-arm64}
      - {id: linux-riscv64, platform: linux-riscv64}
