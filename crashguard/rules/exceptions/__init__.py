"""Exceptions that nobody catches."""
