set(ANDROID_ABI arm64-v8a)
set(ANDROID_PLATFORM android-${CROSSDOCK_FLOOR})
include("${CROSSDOCK_ROOTS}/build/cmake/android.toolchain.cmake")
set(CMAKE_USER_MAKE_RULES_OVERRIDE "${CMAKE_CURRENT_LIST_DIR}/android-rpaths.cmake")
