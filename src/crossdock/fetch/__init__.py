"""Tools from Debian, conda-forge and Python's index, unpacked into the cache."""
