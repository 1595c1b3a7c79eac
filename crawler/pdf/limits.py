"""What one PDF may take. A long paper with its appendices needs a tenth of each."""

MAX_PAGES = 300
MAX_CHARS = 2_000_000
MAX_SECONDS = 30
MAX_MEMORY_BYTES = 1024**3
