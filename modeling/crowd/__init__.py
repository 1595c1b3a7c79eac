"""Merges workers' answers by how far each can be trusted."""
