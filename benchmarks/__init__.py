"""Measurements and slow checks, each run by a nox session."""
