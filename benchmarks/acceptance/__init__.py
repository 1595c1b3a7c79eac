"""How well acceptance is predicted, how fast, and from what."""
