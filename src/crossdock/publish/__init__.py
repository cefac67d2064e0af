"""Sending a finished release to GitHub and to a package index."""
