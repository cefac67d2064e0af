"""Cross-build a native project, run every artifact, and publish the release."""

__version__ = "0.1.0"
