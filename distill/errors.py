"""The few errors that distill raises. A message says what failed and what to do next."""


class DistillError(Exception):
    """The work failed, and the last snapshot stands."""

    exit_code = 1


class UsageError(DistillError):
    """An argument or a setting is wrong."""

    exit_code = 2


class SnapshotError(DistillError):
    """A snapshot is missing, damaged or unreadable by this version."""
