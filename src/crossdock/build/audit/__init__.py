"""Checks that a finished file is what its name and its row claim. They read the shipped bytes."""
