# nanobind, with a stub generator that imports the module. For the sdist mapbox-earcut==2.1.0.
name: mapbox-earcut
defaults:
  python: 3.13
  artifacts: wheel
  smoke:
    requires: pytest
    wheel: pytest {project}/tests

groups:
  - name: Linux
    targets:
      - {id: linux-x64, platform: linux-x64}
      - {id: linux-arm64, platform: linux-arm64}
      - {id: linux-riscv64, platform: linux-riscv64}
