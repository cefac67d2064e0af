"""The whole matrix of this repository: cold, uncached, unchanged and after one edit."""
