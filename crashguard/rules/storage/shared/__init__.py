"""What several rules of this kind ask."""
