"""The files of a release, written so that equal contents give equal bytes."""
