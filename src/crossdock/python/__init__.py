"""A Python as data; the build's Python posing as it; an interpreter to test in."""
