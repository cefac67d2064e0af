"""crossdock beside native builds, cibuildwheel and its own last release."""
