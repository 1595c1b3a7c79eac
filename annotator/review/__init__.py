"""Reviewers' verdicts on workers' answers."""
