# llama.cpp's whole release, as of b11070. It goes at the top of a llama.cpp checkout.
name: llama
main-branch: master

x-shared:
  - &backends {GGML_BACKEND_DL: ON, GGML_CPU_ALL_VARIANTS: ON}
  - &vulkan {sdks: VULKAN_SDK, defines: {<<: *backends, GGML_VULKAN: ON, CMAKE_FIND_ROOT_PATH: $VULKAN_SDK}, external-libraries: [libvulkan.so.1, vulkan-1.dll]}
  - &rocm {toolchain: host, sdks: ROCM_PATH, defines: {<<: *backends, GGML_HIP: ON}, external-libraries: ["*amdhip64*", "*hipblas*", "*rocblas*"]}
  - &openvino {toolchain: host, sdks: OpenVINO_DIR, defines: {GGML_OPENVINO: ON}, external-libraries: ["*openvino*", "*OpenCL*", "*tbb*"]}
  - &sycl {toolchain: host, sdks: ONEAPI_ROOT, defines: {GGML_SYCL: ON}, external-libraries: ["*sycl*", "*mkl*", "*dnnl*", "*OpenCL*"]}
  - &cuda {defines: {GGML_BACKEND_DL: ON, GGML_CUDA: ON}, external-libraries: [libcuda.so.1, nvcuda.dll]}
  - &snapdragon
    sdks: [HEXAGON_SDK_ROOT, OPENCL_SDK_ROOT]
    defines: {GGML_HEXAGON: ON, GGML_OPENCL: ON, HEXAGON_SDK_ROOT: $HEXAGON_SDK_ROOT, CMAKE_FIND_ROOT_PATH: $OPENCL_SDK_ROOT}
    external-libraries: libOpenCL.so*
  - &not-here {smoke: {allow-not-run: true}}

defaults:
  artifacts: archive
  defines: {GGML_NATIVE: OFF, GGML_OPENMP: OFF, GGML_RPC: ON, LLAMA_BUILD_TESTS: OFF, LLAMA_BUILD_EXAMPLES: OFF}
  smoke: {archive: bin/llama-cli --version}

groups:
  - name: macOS/iOS
    targets:
      - id: macos-arm64
        label: macOS Apple Silicon (arm64)
        <<: *not-here
        platform: macos-arm64
        min-os: 13.3
        toolchain: $OSXCROSS_ROOT/toolchain-arm64.cmake
        defines: {GGML_METAL_EMBED_LIBRARY: ON}
      - id: macos-arm64-kleidiai
        label: macOS Apple Silicon (arm64, KleidiAI enabled)
        platform: macos-arm64
        defines: {GGML_CPU_KLEIDIAI: ON}
        disabled: {reason: not built upstream, link: "https://github.com/ggml-org/llama.cpp/pull/23780"}
      - {<<: *not-here, id: macos-x64, label: macOS Intel (x64), platform: macos-x64, min-os: 13.3, defines: {GGML_METAL: OFF, GGML_BLAS: OFF, GGML_ACCELERATE: OFF}}
      - {<<: *not-here, id: xcframework, label: iOS XCFramework, platform: ios, min-os: 16.4, defines: {GGML_METAL: OFF, GGML_BLAS: OFF, GGML_ACCELERATE: OFF, LLAMA_BUILD_TOOLS: OFF}}

  - name: Linux
    targets:
      - {id: ubuntu-x64, label: Ubuntu x64 (CPU), platform: linux-x64, defines: *backends}
      - {id: ubuntu-arm64, label: Ubuntu arm64 (CPU), platform: linux-arm64, defines: *backends}
      - {id: ubuntu-s390x, label: Ubuntu s390x (CPU), platform: linux-s390x, defines: *backends}
      - {<<: *vulkan, id: ubuntu-vulkan-x64, label: Ubuntu x64 (Vulkan), platform: linux-x64}
      - {<<: *vulkan, id: ubuntu-vulkan-arm64, label: Ubuntu arm64 (Vulkan), platform: linux-arm64}
      - <<: *cuda
        id: ubuntu-cuda-12.8-x64
        label: Ubuntu x64 (CUDA 12)
        platform: linux-x64
        glibc: 2.39
        toolchain: host
        env: {CUDACXX: $CUDA_12_X64/bin/nvcc}
        companions:
          - {label: CUDA 12.8 libraries, archive-name: "cudart-{name}-{tag}-bin-{id}.tar.gz", folder: lib, files: [$CUDA_12_X64/lib64/libcudart.so.*, $CUDA_12_X64/lib64/libcublas*.so.*]}
      - <<: *cuda
        id: ubuntu-cuda-13.4-x64
        label: Ubuntu x64 (CUDA 13)
        platform: linux-x64
        glibc: 2.39
        toolchain: host
        env: {CUDACXX: $CUDA_13_X64/bin/nvcc}
        companions:
          - {label: CUDA 13.4 libraries, archive-name: "cudart-{name}-{tag}-bin-{id}.tar.gz", folder: lib, files: [$CUDA_13_X64/lib64/libcudart.so.*, $CUDA_13_X64/lib64/libcublas*.so.*]}
      - <<: *cuda
        id: ubuntu-cuda-13.4-arm64
        label: Ubuntu arm64 (CUDA 13)
        platform: linux-arm64
        glibc: 2.39
        toolchain: host
        env: {CUDACXX: $CUDA_13_ARM64/bin/nvcc}
        runner: ubuntu-24.04-arm
        companions:
          - {label: CUDA 13.4 libraries, archive-name: "cudart-{name}-{tag}-bin-{id}.tar.gz", folder: lib, files: [$CUDA_13_ARM64/lib64/libcudart.so.*, $CUDA_13_ARM64/lib64/libcublas*.so.*]}
      - {<<: *rocm, id: ubuntu-rocm-10.0-x64, label: Ubuntu x64 (ROCm 10.0), platform: linux-x64, glibc: 2.39}
      - {<<: *openvino, id: ubuntu-openvino-2026.4-x64, label: Ubuntu x64 (OpenVINO), platform: linux-x64, glibc: 2.39}
      - {<<: *sycl, id: ubuntu-sycl-fp32-x64, label: Ubuntu x64 (SYCL FP32), platform: linux-x64, glibc: 2.39, env: &icx {CC: icx, CXX: icpx}}
      - {<<: *sycl, id: ubuntu-sycl-fp16-x64, label: Ubuntu x64 (SYCL FP16), platform: linux-x64, glibc: 2.39, env: *icx, defines: {GGML_SYCL: ON, GGML_SYCL_F16: ON}}
      - <<: *snapdragon
        id: linux-arm64-snapdragon
        label: "Linux arm64 (Snapdragon: CPU, Adreno GPU, Hexagon NPU)"
        platform: linux-arm64
        links: [{text: setup guide, url: "https://github.com/ggml-org/llama.cpp/blob/master/docs/backend/snapdragon/linux.md"}]

  - name: Android
    targets:
      - {id: android-arm64, label: Android arm64 (CPU), platform: android-arm64, min-os: 28, toolchain: ndk, defines: *backends}
      - <<: *snapdragon
        id: android-arm64-snapdragon
        label: "Android arm64 (Snapdragon: CPU, Adreno GPU, Hexagon NPU)"
        platform: android-arm64
        min-os: 31
        toolchain: ndk
        links: [{text: setup guide, url: "https://github.com/ggml-org/llama.cpp/blob/master/docs/backend/snapdragon/README.md"}]

  - name: Windows
    targets:
      - {id: win-cpu-x64, label: Windows x64 (CPU), platform: windows-x64, defines: *backends}
      - {<<: *not-here, id: win-cpu-arm64, label: Windows arm64 (CPU), platform: windows-arm64}
      - <<: *not-here
        id: win-opencl-adreno-arm64
        label: Windows arm64 (OpenCL Adreno)
        platform: windows-arm64
        sdks: OPENCL_SDK_WIN_ARM64
        defines: {GGML_OPENCL: ON, GGML_OPENCL_USE_ADRENO_KERNELS: ON, CMAKE_FIND_ROOT_PATH: $OPENCL_SDK_WIN_ARM64}
        external-libraries: OpenCL.dll
      - <<: *cuda
        id: win-cuda-12.4-x64
        label: Windows x64 (CUDA 12)
        platform: windows-x64
        toolchain: $CUDA_12_WIN_X64/toolchain.cmake
        companions:
          - {label: CUDA 12.4 DLLs, archive-name: "cudart-{name}-bin-{id}.zip", folder: bin, files: [$CUDA_12_WIN_X64/bin/**/cudart64_*.dll, $CUDA_12_WIN_X64/bin/**/cublas*.dll]}
      - <<: *cuda
        id: win-cuda-13.4-x64
        label: Windows x64 (CUDA 13)
        platform: windows-x64
        toolchain: $CUDA_13_WIN_X64/toolchain.cmake
        companions:
          - {label: CUDA 13.4 DLLs, archive-name: "cudart-{name}-bin-{id}.zip", folder: bin, files: [$CUDA_13_WIN_X64/bin/**/cudart64_*.dll, $CUDA_13_WIN_X64/bin/**/cublas*.dll]}
      - <<: [*cuda, *not-here]
        id: win-cuda-13.4-arm64
        label: Windows arm64 (CUDA 13)
        platform: windows-arm64
        toolchain: $CUDA_13_WIN_ARM64/toolchain.cmake
        companions:
          - {label: CUDA 13.4 DLLs, archive-name: "cudart-{name}-bin-{id}.zip", folder: bin, files: [$CUDA_13_WIN_ARM64/bin/**/cudart64_*.dll, $CUDA_13_WIN_ARM64/bin/**/cublas*.dll]}
      - {<<: *vulkan, id: win-vulkan-x64, label: Windows x64 (Vulkan), platform: windows-x64}
      - {<<: *openvino, id: win-openvino-2026.4-x64, label: Windows x64 (OpenVINO), platform: windows-x64, sdks: [], toolchain: $OPENVINO_WIN/toolchain.cmake}
      - {<<: *sycl, id: win-sycl-x64, label: Windows x64 (SYCL), platform: windows-x64, sdks: [], toolchain: $ONEAPI_WIN/toolchain.cmake}
      - {<<: *rocm, id: win-rocm-10.0-x64, label: Windows x64 (ROCm 10.0), platform: windows-x64, sdks: [], toolchain: $ROCM_WIN/toolchain.cmake}

  - name: openEuler
    disabled: {reason: not built upstream, link: "https://github.com/ggml-org/llama.cpp/pull/23705"}
    targets:
      - {id: openeuler-x86, label: openEuler x86 (310p), platform: linux-x64, sdks: ASCEND_TOOLKIT_HOME, defines: &310p {GGML_CANN: ON, SOC_TYPE: ascend310p}}
      - {id: openeuler-x86-aclgraph, label: "openEuler x86 (910b, ACL Graph)", platform: linux-x64, sdks: ASCEND_TOOLKIT_HOME, defines: &910b {GGML_CANN: ON, SOC_TYPE: ascend910b, USE_ACL_GRAPH: ON}}
      - {id: openeuler-aarch64, label: openEuler aarch64 (310p), platform: linux-arm64, sdks: ASCEND_TOOLKIT_HOME, defines: *310p}
      - {id: openeuler-aarch64-aclgraph, label: "openEuler aarch64 (910b, ACL Graph)", platform: linux-arm64, sdks: ASCEND_TOOLKIT_HOME, defines: *910b}

  - name: UI
    targets:
      - id: ui
        label: UI
        platform: any
        archive-name: "{name}-{tag}-ui.tar.gz"
        builder: command
        commands: [npm --prefix tools/ui ci, npm --prefix tools/ui run build, "cp -R tools/ui/dist/. {output}"]
