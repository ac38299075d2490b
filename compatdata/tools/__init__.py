"""The command line: `run`, `verify`, `scan` and `migrate`."""
