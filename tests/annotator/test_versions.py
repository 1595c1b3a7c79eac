"""What a version records, when it serves, rolling back, and pruning."""

import pytest

from annotator.jobs.schedule import tick
from annotator.learning import serving as pruning
from annotator.learning.examples import labelled_examples
from annotator.learning.models import models_folder
from annotator.learning.predicting import load_extractor
from annotator.projects.models import Project
from tests.annotator.stub_models import (
    QUOTES,
    WRONG,
    Stub,
    StubTransformer,
    edit_questions,
    labelled,
    let_the_background_work,
    press,
    run_jobs,
    serving,
    train,
    use_stubs,
    versions,
)
from tests.samples import papers, quoted, submission, to_jsonl


@pytest.fixture(autouse=True)
def script(team, monkeypatch, settings):
    settings.ENCODER = "some/encoder"
    team.set(retrain_after=1, blind_percent=0, queue_order="random")
    return use_stubs(monkeypatch)


@pytest.fixture
def tested(team):
    """Version 1 is right on all of just enough test answers."""
    team.load(labelled(20) + labelled(50, held_out=True))
    train(team, "quick")
    return team


def texts(examples):
    return [example.text for example in examples]


def unanswered(records):
    return [{"abstract": record["abstract"]} for record in records]


def test_a_version_records_its_data_settings_seed_and_scores(tested, command):
    command("train", "--project", "lark", "--seed", 7)
    tested.load(labelled(1, start=9000))
    train(tested)
    third, second, first = versions(tested).values()
    assert (second["seed"], second["settings"]) == (7, {"learning_rate": 0.25})
    assert (second["papers"], third["papers"], second["scored_on"]) == (20, 21, "blind")
    assert first["data_hash"] == second["data_hash"] != third["data_hash"]
    assert second["scores"]["overlap"]["questions"] == {"problem": {"score": 100, "answers": 50}}
    page = tested.manager.page("models/2/")
    assert all(fact in page for fact in (second["data_hash"], "0.25", "on 50 blind answers"))


def test_a_version_serves_only_if_it_does_no_worse(tested, script, command):
    script.quotes = WRONG
    why = "It scored 0.0 against 100.0 for version 1, on the same 50 blind answers."
    assert f"version 2 does not serve. {why}" in command("train", "--project", "lark")
    assert serving(tested) == 1
    assert f"<b>Did not serve.</b> {why}" in tested.manager.page("models/")
    script.quotes = QUOTES
    assert train(tested)["result"]["serves"]
    assert serving(tested) == 3


def test_under_fifty_test_answers_the_newest_serves(team, script):
    team.load(labelled(20) + labelled(49, held_out=True))
    train(team)
    script.quotes = WRONG
    assert "takes 50 test answers, and has 49" in train(team)["result"]["reason"]
    assert serving(team) == 2


def test_the_version_in_service_is_scored_on_todays_answers_and_reads_each_once(tested, script):
    harder = labelled(60, held_out=True, start=9000)
    for paper in harder:
        paper["answers"] = [a for a in submission(**WRONG)["answers"] if a["spans"]]
    tested.load(harder)
    script.quotes, script.read = {}, []
    assert "0.0 against 45.5" in train(tested)["result"]["reason"]
    assert sum(len(batch) for _, batch in script.read) == 110 + 60
    script.quotes, script.read = WRONG, []
    assert "54.5 against 45.5" in train(tested)["result"]["reason"]
    assert sum(len(batch) for _, batch in script.read) == 110


def test_blind_answers_test_first(team):
    def train_and_see_the_test_set():
        number = train(team)["result"]["version"]
        return versions(team)[number]["scored_on"]

    team.load(labelled(20) + labelled(49, held_out=True))
    team.project.papers.update(free_slots=0)
    team.load(unanswered(labelled(2, held_out=True, start=9000)))
    let_the_background_work()
    assisted = team.ann.annotate()
    assert assisted["suggestions"]
    assert assisted["paper"]["abstract"] in texts(labelled_examples(team.project).held_out)
    assert train_and_see_the_test_set() == "held_out"

    team.set(blind_percent=10)
    blind = team.ann.annotate()
    test_set = texts(labelled_examples(team.project).held_out)
    assert blind["paper"]["abstract"] in test_set
    assert assisted["paper"]["abstract"] not in test_set
    assert train_and_see_the_test_set() == "blind"


def test_training_gets_no_held_out_paper_and_the_rest_as_they_were_answered(team, script):
    early, late = labelled(10), labelled(10, start=9000)
    team.load(unanswered(late) + labelled(5, held_out=True) + early)
    team.load(late)
    train(team)
    [(_, examples, _)] = script.trainings
    assert texts(examples) == [paper["abstract"] for paper in early + late]


def test_answers_to_a_retired_question_neither_train_nor_test(tested, script):
    edit_questions(tested, lambda asked: [q | {"retired": q["key"] == "problem"} for q in asked])
    train(tested)
    assert labelled_examples(Project.objects.get()) == ([], [])
    assert script.trainings[-1][:2] == (Stub, [])


def test_an_imported_answer_that_was_made_from_a_suggestion_is_not_blind(team, command, tmp_path):
    team.load(labelled(20) + labelled(50, held_out=True))
    team.project.papers.update(free_slots=0)
    team.load(unanswered(labelled(1, held_out=True, start=9000)))
    let_the_background_work()
    assisted = team.ann.annotate()["paper"]["abstract"]
    command("export", "--project", "lark", "--include", "raw", "-o", tmp_path / "all.jsonl")
    command("project", "create", "copy")
    command("import", tmp_path / "all.jsonl", "--project", "copy")
    copy = Project.objects.get(slug="copy")
    assert copy.papers.get(abstract=assisted).best
    test_set = texts(labelled_examples(copy).held_out)
    assert (len(test_set), assisted in test_set) == (50, False)


def test_the_transformer_also_gets_unanswered_papers_that_are_not_held_out(team, script):
    spare = unanswered(labelled(3, start=9000))
    team.load(labelled(2) + spare + unanswered(labelled(3, held_out=True)))
    train(team, "transformer")
    [(_, _, options)] = script.trainings
    assert sorted(options.unlabelled) == sorted(paper["abstract"] for paper in spare)


def test_a_version_is_never_scored_on_held_out_papers_that_it_trained_on(team, script):
    team.load(labelled(19) + labelled(50, held_out=True))
    train(team, "transformer")
    train(team)
    assert [(v["papers"], v["scored_on"]) for v in versions(team).values()] == [(69, "")] * 2
    team.load(labelled(1, start=9000) + labelled(3, held_out=True, start=9000))
    train(team)
    assert versions(team)[3]["scores"]["answers"] == 3  # Its base has seen the others.
    script.quotes = WRONG
    assert "and has 3." in train(team, "quick")["result"]["reason"]
    assert versions(team)[4]["scores"]["answers"] == 53


def test_a_new_version_meets_the_one_that_serves_when_it_finishes(tested, script, monkeypatch):
    script.quotes = WRONG
    train(tested)
    tested.manager.post("models/2/pin/")
    tested.manager.post("models/2/unpin/")
    tested.load(labelled(1, held_out=True, start=9000))
    script.quotes, predict = {"problem": "Parsers"}, Stub.predict

    def get_in_between(self, batch):
        if self.quotes == WRONG:
            script.quotes = QUOTES
            monkeypatch.setattr(Stub, "predict", predict)
            train(tested, "quick")
        return predict(self, batch)

    monkeypatch.setattr(Stub, "predict", get_in_between)
    assert "66.7 against 100.0 for version 3" in train(tested, "transformer")["result"]["reason"]
    assert serving(tested) == 3


def test_a_version_that_answers_a_new_question_replaces_one_that_cannot(tested, script):
    script.quotes = WRONG
    edit_questions(tested, lambda old: [{**old[0], "text": "What for?"}, *old[1:]])
    let_the_background_work()
    assert (len(versions(tested)), serving(tested)) == (2, 1)
    edit_questions(tested, lambda old: [*old, {"text": "Who paid?"}])
    let_the_background_work()
    assert serving(tested) == 3


def test_a_rollback_holds_until_it_is_unpinned(team, script):
    team.load(papers(9))
    let_the_background_work()
    script.quotes = WRONG
    team.ann.annotate()
    let_the_background_work()
    assert serving(team) == 2
    assert "Version 1 is pinned" in press(team, "models/1/pin/")
    let_the_background_work()
    assert quoted(team.ann.annotate()["suggestions"])["problem"] == [QUOTES["problem"]]
    let_the_background_work()
    assert (len(versions(team)), serving(team)) == (2, 1)
    assert "is pinned" not in press(team, "models/1/unpin/")
    let_the_background_work()
    assert serving(team) == 3


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_training_that_was_under_way_does_not_undo_a_rollback(tested, script, by_hand):
    train(tested)
    tested.load(labelled(1, start=9000))
    script.meanwhile.append(lambda: tested.manager.post("models/1/pin/"))
    tested.manager.post("train/") if by_hand else tick()
    run_jobs("refit")
    assert (serving(tested), versions(tested)[3]["reason"]) == (1, "A manager pinned version 1.")


def test_a_training_asked_for_after_a_rollback_competes_and_ends_it(tested, script):
    tested.manager.post("models/1/pin/")
    script.quotes = WRONG
    train(tested)
    assert versions(tested)[1]["pinned_at"]
    script.quotes = QUOTES
    train(tested)
    assert serving(tested) == 3
    assert not any(version["pinned_at"] for version in versions(tested).values())


@pytest.fixture
def keep_few(monkeypatch):
    for name in ("REFITS_KEPT", "LONG_RUNS_KEPT", "LAST_SERVED_KEPT"):
        monkeypatch.setattr(pruning, name, 1)


def on_disk(team):
    folders = set(models_folder(team.project.pk).iterdir())
    numbers = {
        version.number for version in team.project.versions.all() if version.folder in folders
    }
    assert numbers == {n for n, version in versions(team).items() if version["has_files"]}
    assert len(numbers) == len(folders)
    return numbers


def test_pruning_spares_what_serves_its_base_and_each_models_newest(
    tested, script, keep_few, command, tmp_path
):
    for model in ("fasttext-crf", "transformer", "", ""):
        train(tested, model)
    script.quotes = WRONG
    for model in ("transformer", "transformer", "quick", "quick"):
        train(tested, model)
    assert (serving(tested), versions(tested)[5]["base"]) == (5, 3)
    assert on_disk(tested) == {2, 3, 5, 7, 9}
    assert load_extractor(tested.project.versions.get(number=5)).base
    (tmp_path / "in.jsonl").write_bytes(to_jsonl(papers(1)))
    predict = ("predict", tmp_path / "in.jsonl", "--project", "lark", "-o", tmp_path / "out")
    assert "version 2" in command(*predict, "--model", "fasttext-crf")
    assert "version 5" in command(*predict)
    refusal = tested.manager.post("models/4/pin/")
    assert (refusal.status_code, serving(tested)) == (409, 5)
    assert "have been pruned" in press(tested, "models/4/pin/")
    assert tested.manager.post("models/99/pin/").status_code == 404


def test_pruning_spares_a_folder_that_is_being_written(tested, keep_few, monkeypatch):
    def save_slowly(self, folder):
        Stub.save(self, folder)
        train(tested, "quick")

    monkeypatch.setattr(StubTransformer, "save", save_slowly)
    assert train(tested, "transformer")["state"] == "done"
    assert on_disk(tested) == {2, 3}


def test_pruning_spares_the_base_of_a_refit_under_way(tested, script, keep_few):
    train(tested, "transformer")

    def leave_it_behind():
        train(tested, "fasttext-crf")
        script.quotes = WRONG
        train(tested, "transformer")

    script.meanwhile.append(leave_it_behind)
    assert train(tested)["result"]["serves"]
    assert versions(tested)[5]["base"] == 2
    assert on_disk(tested) == {2, 3, 4, 5}


def test_the_lists_stay_short_but_keep_every_version_that_could_serve(team, monkeypatch):
    monkeypatch.setattr("annotator.learning.api.VERSIONS_LISTED", 11)
    team.load(labelled(1))
    train(team, "fasttext-crf")
    for _ in range(15):
        train(team)
    assert "13 of 16 versions are shown" in team.manager.page("models/")
    assert list(versions(team)) == [*range(16, 5, -1), 1]
    assert [v["number"] for v in team.manager.get("models/", before=4).json()] == [3, 2, 1]
    assert team.manager.get("models/", before="x").status_code == 400
