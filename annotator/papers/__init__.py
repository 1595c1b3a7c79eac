"""Papers: importing, listing and showing them."""
