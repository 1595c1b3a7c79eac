"""Evidence for a manager: what suggestions change, and what more labels would bring."""
