class Conflict(Exception):
    """The request is well formed, but something else changed first. The message says what."""

    code = "changed"


class PaperTaken(Conflict):
    code = "taken"

    def __init__(self, why: str = "This paper went to another worker while you were away.") -> None:
        super().__init__(why)


class Stopped(Exception):
    """A worker who may not work here asked for a paper, or sent answers. The message says why."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
