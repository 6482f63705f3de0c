"""Hilt, view models and navigation."""
