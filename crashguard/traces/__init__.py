"""From a stack trace to the code and the commits behind it."""
