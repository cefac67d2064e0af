"""Precompiles the #include lines that many C++ files of a folder open with.

Parsing the same headers again is most of the work in a project of many small files. `choosing`
picks the preambles before a build, and the `c++` command runs `precompiling` for each file.
"""
