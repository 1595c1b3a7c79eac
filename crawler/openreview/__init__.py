"""ICLR's submissions, decisions and PDFs from OpenReview, on both versions of its API."""
