"""Scripts that run in a build's or a target's Python, 3.10 or later, never in ours."""
