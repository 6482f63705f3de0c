"""Null."""
