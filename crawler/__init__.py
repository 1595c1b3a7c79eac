"""The outside world as plain records. No Django, no torch."""
