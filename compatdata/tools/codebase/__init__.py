"""Reading a project without running it: what `scan` and `migrate` share."""
