"""Knowledge and questions that several rules have in common."""
