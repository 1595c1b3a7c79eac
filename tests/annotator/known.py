"""Papers with known answers, and workers who get them right or wrong."""

from tests.annotator.puzzles import puzzles
from tests.samples import submission

RIGHT = submission(problem="Parsers fail")
WRONG = submission(problem="three archives")


def mark(team, used_as, **which):
    return team.manager.post("checks/papers/", {"used_as": used_as, **which})


def add_known(team, used_as, number, **extra):
    """Their ids start with `used_as`."""
    records = puzzles(number, used_as, **RIGHT)
    team.load(records, validated=True)
    response = mark(team, used_as, ids=[record["id"] for record in records], **extra)
    assert response.json() == {"papers": number}


def kind_of(task):
    return task["paper"]["id"].rstrip("0123456789")


def work(person, answers, most):
    """Gives the tasks that they submitted before they were stopped or had done `most`."""
    tasks = []
    while len(tasks) < most and (response := person.post("next/")).status_code == 200:
        tasks.append(response.json())
        assert person.submit(tasks[-1], answers).status_code == 200
    return tasks


def standing(person):
    return person.get("standing/").json()


def act(team, action, worker, **extra):
    return team.manager.post("checks/workers/", {"worker": worker, "action": action, **extra})


def row_of(team, name):
    rows = team.manager.get("checks/workers/").json()["workers"]
    return next(row for row in rows if row["name"] == name)
