"""The real model, on a tiny encoder, from the command to a paper's page."""

from transformers import BertModel

from annotator.papers.models import Paper
from modeling.acceptance.models import Blend
from tests.annotator.stub_models import run_jobs
from tests.modeling.conftest import save_tiny
from tests.modeling.submissions import submission

THANKS = {"heading": "Acknowledgments", "paragraphs": ["We thank the committee."]}


def record(number):
    accepted = number % 2 == 0
    paper = submission(number, accepted, accepted, full=number < 90)
    return {
        "id": f"p{number}",
        "abstract": paper.abstract,
        "decision": "accept" if accepted else "reject",
        "sections": [*(section._asdict() for section in paper.sections), THANKS],
    }


def test_a_blend_scores_a_paper_and_shows_where_it_looked(team, command, tmp_path, monkeypatch):
    monkeypatch.setattr(Blend, "frozen_members", 1)
    monkeypatch.setattr(Blend, "frozen_recipe", Blend.frozen_recipe._replace(fewest_updates=0))
    team.load([record(number) for number in range(130)])
    encoder = save_tiny(BertModel, tmp_path / "encoder")
    output = command("acceptance", "train", "--project", "lark", "--encoder", encoder)
    assert "blend version 1 now serves" in output
    assert list((tmp_path / "home" / "cache" / "sentences").iterdir())
    path = f"papers/{Paper.objects.get(key='p0').pk}/"
    team.reviewer.page(path)
    run_jobs("score")
    assert team.reviewer.get(path + "score/").json()["probability"] > 0.5
    page = team.reviewer.page(path)
    assert record(0)["sections"][1]["paragraphs"][1] in page
    assert "We thank" not in page
