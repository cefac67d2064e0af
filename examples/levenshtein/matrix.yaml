# Cython. For the sdist levenshtein==0.28.0.
name: levenshtein
defaults:
  python: 3.13
  artifacts: wheel
  smoke:
    requires: [pytest, hypothesis==6.155.7]
    wheel: pytest {project}/tests
    timeout: 900

groups:
  - name: Linux
    targets:
      - {id: linux-x64, platform: linux-x64}
      - {id: linux-arm64, platform: linux-arm64}
      - {id: linux-riscv64, platform: linux-riscv64}
