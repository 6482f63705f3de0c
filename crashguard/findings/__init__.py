"""Running the rules on both sides of a change, so that only what the change causes is reported."""
