"""Exports and statistics."""
