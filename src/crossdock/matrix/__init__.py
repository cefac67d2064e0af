"""matrix.yaml: its model, its loading and its diagnostics."""
