"""Cross-build a native project, run every artifact, and publish the release."""
