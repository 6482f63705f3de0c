"""What the names in the code stand for: the app's declarations, laid over the platform's."""
