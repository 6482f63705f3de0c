"""The rated apps that the shipped models learn from."""
