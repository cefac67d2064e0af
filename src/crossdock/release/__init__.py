"""A whole release: scheduling, reuse, the output folder, merging and verifying."""
