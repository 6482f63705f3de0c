"""Indices and collections."""
