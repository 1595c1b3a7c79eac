class Conflict(Exception):
    """The request is well formed, but something else changed first. The message says what."""

    code = "changed"


class PaperTaken(Conflict):
    code = "taken"

    def __init__(self) -> None:
        super().__init__("This paper went to another worker while you were away.")
