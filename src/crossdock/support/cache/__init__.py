"""The per-user cache."""
