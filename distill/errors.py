"""The few errors that distill raises. A message says what failed and what to do next."""


class DistillError(Exception):
    """The work failed, and the last snapshot stands."""

    exit_code = 1

    def __init__(self, message: str = "", *, public: str | None = None) -> None:
        super().__init__(message)
        self.public = public or message
        """The message without users' ids and words, for stores that no erasure reaches."""


class UsageError(DistillError):
    """An argument or a setting is wrong."""

    exit_code = 2


class SnapshotError(DistillError):
    """A snapshot is missing, damaged or unreadable by this version."""
