"""What an app's crash fixes teach, and which of that holds on its other commits."""
