"""Papers and decisions from outside services."""
