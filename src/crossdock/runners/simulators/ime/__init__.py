"""SpacemiT boards: the matrix unit (IME) and the cores that have it."""
