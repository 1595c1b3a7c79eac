"""Handing papers to workers and storing what they answer."""
