# CMake drops rpaths for Android, whose linker has followed them since API 24.
set(CMAKE_SHARED_LIBRARY_RUNTIME_C_FLAG "-Wl,-rpath,")
