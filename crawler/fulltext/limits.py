"""How large one paper's file may be. The built-in reader has more in `crawler.pdf.limits`."""

MAX_BYTES = 50 * 1024**2
# GROBID's output for a long paper, with coordinates, is under 2 MB.
MAX_TEI_BYTES = 10 * 1024**2
MAX_TEI_NESTING = 50
