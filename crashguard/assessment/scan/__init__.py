"""Every finding in the app as it stands: the rules, run on a change that adds all of it."""
