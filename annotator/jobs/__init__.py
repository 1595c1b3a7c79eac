"""Background work. A job is a row; Celery only delivers its id."""
