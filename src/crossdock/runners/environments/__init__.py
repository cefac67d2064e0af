"""Virtual environments of the target's own Python, for checks and for emulated builds."""
