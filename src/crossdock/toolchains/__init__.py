"""clang, lld and their runtimes. A toolchain names no back end."""
