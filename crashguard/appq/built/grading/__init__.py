"""From features to a grade."""
