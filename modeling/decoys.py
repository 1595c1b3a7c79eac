"""Keeps a model that has trained on a gold paper from suggesting that paper's own answers."""

from collections.abc import Sequence
from dataclasses import replace

from modeling.extractors.base import Guess, Prediction
from modeling.labels import Labels
from modeling.text import Span, split_sentences, tokenize


def without_answers(prediction: Prediction, text: str, known: Labels) -> Prediction:
    """Each span that touches the known answer gives way to the model's next best that does not."""
    guesses = {
        key: _avoiding(guess, text, known.answers[key].spans) if key in known.answers else guess
        for key, guess in prediction.guesses.items()
    }
    return replace(prediction, guesses=guesses)


def _avoiding(guess: Guess, text: str, answer: Sequence[Span]) -> Guess:
    def clear(spans: Sequence[Span]) -> list[Span]:
        return [span for span in spans if not any(map(span.overlaps, answer))]

    if not guess.spans:
        return replace(guess, alternatives=tuple(clear(guess.alternatives)))
    # An empty suggestion would stand out, so a sentence will do if the model has nothing else.
    others = clear(guess.alternatives) or clear(_sentences(text))
    spans = clear(guess.spans) or others[:1]
    alternatives = [span for span in others if span not in spans][: len(guess.alternatives)]
    return replace(guess, spans=tuple(spans), alternatives=tuple(alternatives))


def _sentences(text: str) -> list[Span]:
    words = tokenize(text)
    return [Span(words[s[0]].start, words[s[-1]].end) for s in split_sentences(text, words)]
