"""Foreign wheels from crossdock and from cibuildwheel, side by side."""
