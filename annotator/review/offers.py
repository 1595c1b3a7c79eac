"""A consensus as one reviewer was shown it, which is what their verdict is about."""

from typing import NamedTuple, Self

from django.core import signing

from annotator.papers.models import Paper
from modeling.errors import InvalidInput
from modeling.resolution import Resolution


class Offer(NamedTuple):
    """It travels to the reviewer and back, so a refit in between cannot change it."""

    shown: Resolution
    annotations: list[int]  # Those that were shown with it.
    undecided: list[str]  # The questions that waited for a verdict.

    def to_token(self, paper: Paper) -> str:
        confidences = {
            key: {"confidence": self.shown.confidence(key)} for key in self.shown.provenance
        }
        shown = Resolution(self.shown.labels, confidences).to_json()
        content = [shown, self.annotations, self.undecided]
        return _signer(paper).sign_object(content, compress=True)

    @classmethod
    def from_token(cls, token: object, paper: Paper) -> Self:
        try:
            shown, annotations, undecided = _signer(paper).unsign_object(str(token))
        except signing.BadSignature:
            raise InvalidInput(
                '"consensus" must be the "token" of the consensus that came with this paper.'
            ) from None
        return cls(Resolution.from_json(shown), annotations, undecided)


def _signer(paper: Paper) -> signing.Signer:
    return signing.Signer(salt=f"consensus of paper {paper.pk}")
