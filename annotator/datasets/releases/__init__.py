"""Named, frozen datasets to publish."""
