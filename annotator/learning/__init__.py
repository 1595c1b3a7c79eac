"""Model versions, their training and their suggestions."""
