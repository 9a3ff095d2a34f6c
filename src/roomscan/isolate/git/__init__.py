"""Everyday git in a room where git's config is read-only."""
