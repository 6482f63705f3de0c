"""Work that outlives its screen."""
