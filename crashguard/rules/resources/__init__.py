"""Layouts, resources and the manifest."""
