# Read again after each project() below, since the sdist forces its own value into the cache.
set(CMAKE_PROJECT_INCLUDE "${CMAKE_CURRENT_LIST_FILE}")
set(LLAMA_BUILD_COMMON OFF) # Python does not load it, and it takes minutes to compile

set(CMAKE_PROJECT_ggml_INCLUDE "${CMAKE_CURRENT_LIST_DIR}/packaging/ggml-spacemit-with-clang.cmake")
