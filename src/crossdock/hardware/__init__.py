"""Architectures and CPU models, as tables."""
