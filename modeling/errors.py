class InvalidInput(ValueError):
    """Input that cannot be used. The message names the value and the remedy, for a person."""
