"""How much a file may hold. Each limit is far above what real collections of papers need."""

MAX_ABSTRACT_CHARS = 20_000
MAX_ID_CHARS = 255  # Also for a DOI.
MAX_LABEL_CHARS = 500
YEARS = range(1000, 2101)

# One line, row, JSON record or SQuAD article. A paper with its full text is about 100,000.
MAX_RECORD_CHARS = 10_000_000
MAX_NESTING = 50

# The snapshot of all arXiv's abstracts is several GB.
MAX_UNPACKED_BYTES = 20_000_000_000
# Prose packs about 3 to 1, and gzip can reach 1,030 to 1. A small file may pack as well as it can.
MAX_PACKING_RATIO = 500
SMALL_UNPACKED_BYTES = 4_000_000
MAX_ZIP_FILES = 1000

MAX_REFUSALS_IN_A_ROW = 10_000
MAX_LINES_ABOVE_HEADER = 50
