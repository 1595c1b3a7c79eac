"""Participants who arrive by a study link from Prolific."""
