"""Checks on workers: tutorial, qualification, gold papers and pausing."""
