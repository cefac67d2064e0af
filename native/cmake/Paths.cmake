# The fast paths. Only a path's own files get its flags; all else is baseline code.
include(CheckCSourceCompiles)

# Adds a path if the compiler can build `probe` with the flags that follow. Sets EQ_HAVE_<name>,
# and EQ_FLAGS_<name> for other files of that path.
function(edgequant_path name source probe)
  list(JOIN ARGN " " CMAKE_REQUIRED_FLAGS)
  check_c_source_compiles("${probe}\nint main(void) { return 0; }" EQ_HAVE_${name})
  if(EQ_HAVE_${name})
    target_sources(edgequant PRIVATE ${source})
    target_compile_definitions(edgequant PRIVATE EQ_HAVE_${name})
    set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS "${ARGN}")
    set(EQ_FLAGS_${name} ${ARGN} PARENT_SCOPE)
  endif()
endfunction()

set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
if(CMAKE_OSX_ARCHITECTURES)
  string(TOLOWER "${CMAKE_OSX_ARCHITECTURES}" processor)
else()
  string(TOLOWER "${CMAKE_SYSTEM_PROCESSOR}" processor)
endif()

if(processor MATCHES "^(x86_64|amd64)$")
  edgequant_path(AVX2 src/x86/avx2.c
    "#include <immintrin.h>
     __m256i f(__m256i a) { return _mm256_maddubs_epi16(a, a); }"
    -mavx2 -mfma -mf16c)
  edgequant_path(AVX512_VNNI src/x86/avx512_vnni.c
    "#include <immintrin.h>
     __m512i f(__m512i a) { return _mm512_dpbusd_epi32(a, a, a); }"
    -mavx2 -mfma -mf16c -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni)
elseif(processor MATCHES "^(aarch64|arm64)$")
  edgequant_path(NEON src/arm/neon.c
    "#include <arm_neon.h>
     int32x4_t f(int32x4_t a) { return vpaddq_s32(a, a); }")
  edgequant_path(NEON_DOTPROD src/arm/neon_dotprod.c
    "#include <arm_neon.h>
     int32x4_t f(int32x4_t a, int8x16_t b) { return vdotq_s32(a, b, b); }"
    -march=armv8.2-a+dotprod)
  edgequant_path(NEON_I8MM src/arm/neon_i8mm.c
    "#include <arm_neon.h>
     int32x4_t f(int32x4_t a, int8x16_t b) { return vmmlaq_s32(a, b, b); }"
    -march=armv8.2-a+dotprod+i8mm)
elseif(processor STREQUAL "riscv64")
  edgequant_path(RVV src/riscv/rvv.c
    "#include <riscv_vector.h>
     _Static_assert(__riscv_v_intrinsic >= 12000, \"\");
     vint16m2_t f(vint8m1_t a) { return __riscv_vwmul(a, a, 1); }"
    -march=rv64gcv)
  if(EQ_HAVE_RVV)
    include(cmake/SpacemiT.cmake)
  endif()
endif()
