# ggml's SpacemiT kernels are written for the vendor's GCC. This lets clang build them unchanged.
# Name it in CMAKE_PROJECT_ggml_INCLUDE.
string(APPEND CMAKE_C_FLAGS " -include \"${CMAKE_CURRENT_LIST_DIR}/vmadot-for-clang.h\"")
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-include${CMAKE_CURRENT_LIST_DIR}/vmadot-for-clang.h>")
# They take `auto` parameters, which only GCC allows before C++20.
cmake_language(DEFER CALL set_target_properties ggml-cpu PROPERTIES CXX_STANDARD 20)
