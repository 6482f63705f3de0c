"""Reading a built app, with no device."""
