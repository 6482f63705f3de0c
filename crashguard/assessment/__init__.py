"""From a change to its assessment, and from an app to its findings. `assessor` is the one path for changes."""
