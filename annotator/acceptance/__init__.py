"""The model that forecasts decisions: its training, its scores for papers, and private drafts."""
