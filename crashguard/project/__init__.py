"""What the build says about an app, read without running it. `graph.Project` is the way in."""
