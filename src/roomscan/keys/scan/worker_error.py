"""The failure that forked and spawned workers share."""


class WorkerError(Exception):
    """A worker died, so some files went unread."""
