"""Commands that take MSVC's names and options, and run the MinGW toolchain."""
