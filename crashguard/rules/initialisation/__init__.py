"""Order of initialisation."""
