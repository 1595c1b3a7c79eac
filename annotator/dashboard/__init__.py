"""Evidence for a manager: progress, agreement, workers, and what models and labels bring."""
