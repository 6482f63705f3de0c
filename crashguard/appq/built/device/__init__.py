"""Exploring an app on a device."""
