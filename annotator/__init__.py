"""The Django project: one small app for each subject."""
