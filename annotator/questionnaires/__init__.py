"""Editing a project's questionnaire."""
