"""What an API requires."""
