"""Screens, the graph between them, and its vector."""
