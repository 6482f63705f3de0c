"""Android versions, permissions, intents and services."""
