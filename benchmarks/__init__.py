"""Measurements on real data. Each takes the data folder as its argument."""
