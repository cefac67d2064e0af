"""Reading a project's cibuildwheel settings, wherever it keeps them."""
