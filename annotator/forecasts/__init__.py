"""The acceptance model in workers' hands: “Would this be accepted?”, and the cue on sentences."""
