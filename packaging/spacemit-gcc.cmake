# SpacemiT's cross GCC, unpacked in the folder that RISCV_ROOT_PATH names. See docs/spacemit.md.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR riscv64)

set(spacemit_tools "$ENV{RISCV_ROOT_PATH}/bin/riscv64-unknown-linux-gnu")
if(NOT EXISTS "${spacemit_tools}-gcc")
  message(FATAL_ERROR "There is no ${spacemit_tools}-gcc. "
    "Set RISCV_ROOT_PATH to SpacemiT's toolchain, and name it under the row's `sdks`.")
endif()
set(CMAKE_C_COMPILER "${spacemit_tools}-gcc")
set(CMAKE_CXX_COMPILER "${spacemit_tools}-g++")
set(CMAKE_STRIP "${spacemit_tools}-strip" CACHE FILEPATH "")

# The kernels for these chips are written by hand, and the vendor builds without the vectorizer.
foreach(language C CXX)
  set(CMAKE_${language}_FLAGS_INIT
    "-march=rv64gcv_zfh_zvfh_zba_zicbop -mabi=lp64d -fno-tree-vectorize")
  set(CMAKE_${language}_STANDARD_LIBRARIES_INIT "-Wl,--push-state,--as-needed -latomic -Wl,--pop-state")
endforeach()

set(CMAKE_SYSROOT "$ENV{RISCV_ROOT_PATH}/sysroot")
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind LIBRARY INCLUDE PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
