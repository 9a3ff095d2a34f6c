"""Finds keys in bytes: by shape, by name and by granted value."""
