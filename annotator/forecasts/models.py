from pathlib import Path

from django.db import models

from annotator.acceptance.models import AcceptanceVersion
from annotator.papers.models import Paper
from modeling.acceptance.metrics import Evaluation


class StandIns(models.Model):
    """Models like one version, each trained without a share of the papers.

    The version itself knows most decisions, so its answers would give them away.
    """

    version = models.OneToOneField(
        AcceptanceVersion, models.CASCADE, primary_key=True, related_name="+"
    )
    scores = models.JSONField()  # An `Evaluation`, each paper scored by the one that left it out.

    def __str__(self) -> str:
        return f"Stand-ins for {self.version}"

    @property
    def folder(self) -> Path:
        """Inside the version's, so that they are pruned together."""
        return self.version.folder / "stand-ins"

    @property
    def beats_chance(self) -> bool:
        return bool(self.scores) and Evaluation.from_json(self.scores).beats_chance


class Hint(models.Model):
    """What a stand-in that never learned this paper's decision makes of its abstract."""

    paper = models.OneToOneField(Paper, models.CASCADE, primary_key=True, related_name="+")
    stand_ins = models.ForeignKey(StandIns, models.CASCADE, related_name="+")
    content = models.JSONField()  # The `model`'s answer, and the `cues`. Empty if all of them knew.

    def __str__(self) -> str:
        return f"Hint for paper {self.paper_id}"
