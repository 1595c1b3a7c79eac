"""Learns how far each worker can be trusted, and keeps merged answers up to date."""
