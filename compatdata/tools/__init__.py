"""The command line: `run`, `verify`, `scan` and `migrate`."""

# The exit status of a command that could not do its job.
FAILURE = 2
