"""Text, labels, metrics and models. Plain data in, plain data out; no Django."""
