class Conflict(Exception):
    """The request is well formed, but something else changed first. The message says what."""
