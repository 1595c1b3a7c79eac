"""Invented submissions whose wording tells their decision."""

from random import Random

from modeling.acceptance.base import Document, Section

TOPICS = ["graphs", "speech", "images", "tables", "proofs", "games", "maps", "music"]
STRONG, WEAK = ["tight", "exact", "sharp"], ["rough", "loose", "vague"]


def sentence(random, words):
    first, second = random.sample(TOPICS, 2)
    bounds, rules = random.choice(words), random.choice(words)
    return f"We give {bounds} bounds for {first} and {rules} rules for {second}."


def submission(number, abstract=None, body=None, *, full=True, counts=None):
    """`abstract` and `body` are true for strong wording, false for weak and None for either."""
    random = Random(number)

    def text(strong, sentences):
        words = {True: STRONG, False: WEAK, None: STRONG + WEAK}[strong]
        return " ".join(sentence(random, words) for _ in range(sentences))

    summary = text(abstract, 3)
    sections = [
        Section(heading, [text(body, 2), text(body, 2)])
        for heading in ("1 Introduction", "2 Method", "3 Conclusion")
    ]
    return Document(f"On {random.choice(TOPICS)}", summary, sections if full else (), counts or {})
