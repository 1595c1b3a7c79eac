"""Small invented papers as PDFs, set the way that LaTeX would set them."""

import io

from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas

from tests.samples import TEXT

TITLE = "Lark: Sparse Attention for Long Tables"
AUTHORS = ("Ada Quill", "Bo van Reed")
BODY, BOLD = "Times-Roman", "Times-Bold"
LEFT, WIDTH, GUTTER, TOP, BOTTOM, LEADING = 72, 468, 18, 700, 90, 12


def prose(topic, sentences=4):
    return " ".join(
        f"The {topic} of a long table is read in pass {number} by a parser that keeps few cells."
        for number in range(1, sentences + 1)
    )


SECTIONS = (
    ("1 Introduction", [prose("header"), prose("margin")]),
    ("2 Method", [prose("column"), prose("border")]),
    ("3 Conclusion", [prose("footer")]),
)


class Typesetter:
    """Fills columns from the top, and starts a new one, or a new page, when one is full."""

    def __init__(self, columns=1, head="", numbered_lines=False, password=""):
        self._file = io.BytesIO()
        self.canvas = Canvas(self._file, (612, 792), encrypt=password or None, invariant=True)
        self.columns, self.head, self.numbered_lines = columns, head, numbered_lines
        self.width = (WIDTH - GUTTER * (columns - 1)) / columns
        self.column, self.top, self.y, self.lines = 0, TOP, TOP, 0

    @property
    def left(self):
        return LEFT + self.column * (self.width + GUTTER)

    def put(self, text, x, y, font=BODY, size=10):
        self.canvas.setFont(font, size)
        self.canvas.drawString(x, y, text)
        return x + stringWidth(text, font, size)

    def line(self, text, font=BODY, size=10, indent=0, justified=False):
        if self.y < BOTTOM:
            self.next_column()
        self.lines += 1
        if self.numbered_lines:
            x = LEFT + WIDTH + 8 if self.column else LEFT - 22
            self.put(f"{self.lines:03}", x, self.y)
        slack = self.width - indent - stringWidth(text, font, size) if justified else 0
        self.canvas.setFont(font, size)
        spacing = slack / max(text.count(" "), 1)
        self.canvas.drawString(self.left + indent, self.y, text, wordSpace=spacing)
        self.y -= LEADING * size / 10

    def paragraph(self, text, size=10, first=10, others=0):
        line, indent = "", first
        for word in text.split():
            if stringWidth(f"{line} {word}".strip(), BODY, size) > self.width - indent:
                self.line(line, size=size, indent=indent, justified=True)
                line, indent = "", others
            line = f"{line} {word}".strip()
        self.line(line, size=size, indent=indent)

    def heading(self, text):
        self.y -= 10
        self.line(text, BOLD, 12)
        self.y -= 4

    def centred(self, text, font=BODY, size=10):
        self.put(text, 306 - stringWidth(text, font, size) / 2, self.y, font, size)
        self.top = self.y = self.y - size * 1.3

    def front(self, title=TITLE, authors=AUTHORS, abstract=TEXT):
        self.centred(title, BOLD, min(16, WIDTH / stringWidth(title or " ", BOLD, 1)))
        self.y -= 12
        self.centred(", ".join(authors) or "Anonymous authors", BOLD)
        self.centred("Institute of Tables" if authors else "Paper under double-blind review")
        self.top = self.y = self.y - 12
        if abstract:
            self.heading("Abstract")
            self.paragraph(abstract, first=0)

    def section(self, heading, paragraphs):
        self.heading(heading)
        for number, text in enumerate(paragraphs):
            self.paragraph(text, first=10 if number else 0)

    def next_column(self):
        self.column += 1
        if self.column == self.columns:
            self._end_page()
            self.column, self.top = 0, TOP
        self.y = self.top

    def _end_page(self):
        self.put(self.head, LEFT, 750)
        self.put(str(self.canvas.getPageNumber()), 303, 50)
        self.canvas.showPage()

    def pdf(self):
        self._end_page()
        self.canvas.save()
        return self._file.getvalue()


def paper_pdf(title=TITLE, abstract=TEXT, sections=SECTIONS, authors=AUTHORS, **layout):
    """`layout` is that of `Typesetter`."""
    paper = Typesetter(**layout)
    paper.front(title, authors, abstract)
    for heading, paragraphs in sections:
        paper.section(heading, paragraphs)
    return paper.pdf()


def scanned_pdf():
    paper = Typesetter()
    paper.canvas.drawImage(ImageReader(Image.new("L", (60, 80), 200)), 0, 0, 612, 792)
    return paper.pdf()
