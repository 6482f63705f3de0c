"""The only code that knows a grammar. Both languages become the nodes of `tree`."""
