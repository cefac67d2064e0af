# yaml-language-server: $schema=docs/matrix.schema.json
name: edgequant

ci:
  crossdock: .

defaults:
  source: native
  version-file: VERSION
  python: 3.15
  components: {wheel: wheel, archive: archive}
  smoke:
    archive: [bin/edgequant info, bin/edgequant selftest]
    wheel: [python -m edgequant info, python -m edgequant selftest]

groups:
  - name: macOS/iOS
    targets:
      - id: macos-arm64
        label: macOS Apple Silicon (arm64)
        platform: macos-arm64
        smoke: {expect: "neon-dotprod: ok"}

      - id: macos-arm64-kleidiai
        label: macOS Apple Silicon (arm64, KleidiAI enabled)
        platform: macos-arm64
        artifacts: archive
        defines: {EDGEQUANT_KLEIDIAI: ON}
        disabled:
          reason: >-
            Take "macOS Apple Silicon (arm64)" instead. This build would add Arm's KleidiAI library,
            which edgequant does not use.
          link: https://github.com/ggml-org/llama.cpp/pull/23780

      - id: macos-x64
        label: macOS Intel (x64)
        platform: macos-x64

      - id: xcframework
        label: iOS XCFramework
        platform: ios
        artifacts: archive

  - name: Linux
    targets:
      - id: ubuntu-x64
        label: Ubuntu x64 (CPU)
        platform: linux-x64
        smoke:
          cpus:
            x86-64: "path: reference"
            haswell: "path: avx2"
            host:

      - id: ubuntu-arm64
        label: Ubuntu arm64 (CPU)
        platform: linux-arm64
        native-runner: ubuntu-24.04-arm
        smoke:
          cpus:
            cortex-a53: "path: neon"
            cortex-a76: "path: neon-dotprod"
            host:

      - id: ubuntu-s390x
        label: Ubuntu s390x (CPU)
        platform: linux-s390x
        smoke: {expect: "reference: ok"}

      - id: ubuntu-riscv64-spacemit
        label: Ubuntu riscv64 (SpacemiT and other RISC-V boards)
        platform: linux-riscv64
        note: >-
          The wheel does not bring NumPy here, so run `sudo apt install python3-numpy`. Then make a
          virtual environment with `--system-site-packages`, and run `pip install -U pip` in it.
        links: [{text: Set up a RISC-V board, url: "native/README.md#on-a-risc-v-board"}]
        smoke:
          cpus:
            rv64gc: "path: reference"
            rvv-128: ["path: rvv", "vlen: 128"]
            rvv-256: ["path: rvv", "vlen: 256"]
            rvv-1024: ["path: rvv", "vlen: 1024"]
            spacemit-x60: ["path: ime1", "ime: 1, on cores 0-3", "ime1: ok"]
            spacemit-a100: ["path: ime2", "ime: 2, on cores 8-15", "ime2: ok"]
          must-count: matrix-instructions
          must-not-count: [unpinned-matrix-instructions, rejected-matrix-instructions, late-moves]

  - name: Android
    targets:
      - id: android-arm64
        label: Android arm64 (CPU)
        platform: android-arm64
        artifacts: archive
        smoke:
          cpus:
            android-cortex-a53: "path: neon"
            android-cortex-a76: "path: neon-dotprod"

      - id: android-arm64-hexagon
        label: Android arm64 (Snapdragon Hexagon DSP)
        platform: android-arm64
        note: The wheel suits any arm64 phone. It uses a Snapdragon's DSP where there is one.
        second-toolchains: {HEXAGON_TOOLCHAIN_FILE: hexagon}
        smoke:
          cpus:
            android-cortex-a53: ["path: neon", "dsp: not used: libcdsprpc.so cannot be loaded"]
            snapdragon-v73: ["path: hexagon", "dsp library: v73", "hexagon: ok"]
            snapdragon-v75: ["path: hexagon", "dsp library: v75", "hexagon: ok"]
            snapdragon-v79: ["path: hexagon", "dsp library: v79", "hexagon: ok"]
            snapdragon-v81: ["path: hexagon", "dsp library: v81", "hexagon: ok"]
          must-count: [dsp-rpcs, dma-bytes]
          facts: maps above 4 GiB on a device

  - name: Windows
    targets:
      - id: win-cpu-x64
        label: Windows x64 (CPU)
        platform: windows-x64
        python: 3.14  # the newest that can be had for Wine
        smoke:
          cpus:
            wine-x86-64: "path: reference"
            wine: "reference: ok"

      - id: win-cpu-arm64
        label: Windows arm64 (CPU)
        platform: windows-arm64
        smoke: {expect: "neon: ok"}

  - name: openEuler
    disabled:
      reason: >-
        Take "Ubuntu x64 (CPU)" or "Ubuntu arm64 (CPU)" instead; they need only glibc. These builds
        would be for Huawei's Ascend AI chips, which edgequant cannot use.
      link: https://github.com/ggml-org/llama.cpp/pull/23705
    targets:
      - id: openeuler-x86
        label: openEuler x86 (310p)
        platform: linux-x64
        artifacts: archive
        defines: {EDGEQUANT_ASCEND: 310p}

      - id: openeuler-x86-aclgraph
        label: openEuler x86 (910b, ACL Graph)
        platform: linux-x64
        artifacts: archive
        defines: {EDGEQUANT_ASCEND: 910b}

      - id: openeuler-aarch64
        label: openEuler aarch64 (310p)
        platform: linux-arm64
        artifacts: archive
        defines: {EDGEQUANT_ASCEND: 310p}

      - id: openeuler-aarch64-aclgraph
        label: openEuler aarch64 (910b, ACL Graph)
        platform: linux-arm64
        artifacts: archive
        defines: {EDGEQUANT_ASCEND: 910b}

  - name: Source
    targets:
      - {id: sdist, label: Source distribution, platform: any, artifacts: sdist}

      - id: crossdock
        label: crossdock, the pipeline that made this release
        platform: any
        source: .
        version-file: null
        artifacts: [wheel, sdist]
        smoke:
          wheel: ["crossdock plan --tag b1 --matrix {project}/matrix.yaml"]
          expect: edgequant-b1-xcframework.zip
