"""Crash risk of a change to an Android app."""

__version__ = "0.4.0"
