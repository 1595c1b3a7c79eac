"""Every route, as everyone. A route that is missing from the tables fails the first test."""

import re

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver

from annotator.accounts.actions import create_user
from annotator.annotation.models import Annotation
from annotator.crowd.models import Attempt
from annotator.projects.models import Invitation
from tests.annotator.cast import Person, Team
from tests.samples import papers

PAGES, API = "projects/<slug:slug>/", "api/v1/projects/<slug:slug>/"
ASSIGNMENT = "api/v1/assignments/<int:assignment_id>/"
STUDY = "studies/<int:study_id>/"
PARTICIPANT = STUDY + "participants/<int:participant_id>/"
RELEASE = {"name": "v1", "include": "consensus"}
ROLES = ["visitor", "outsider", "worker", "reviewer", "manager"]
# The least role that each route lets in, and its methods.
ROUTES = {
    "": "outsider GET",
    "account/": "outsider GET POST",
    "api/v1/projects/": "outsider GET",
    "new/": "manager GET POST",
    "sample/": "manager POST",
    PAGES: "worker GET",
    PAGES + "guidelines/": "worker GET",
    PAGES + "annotate/": "worker GET",
    PAGES + "work/": "worker GET",
    PAGES + "papers/": "reviewer GET",
    PAGES + "papers/<int:number>/": "reviewer GET",
    PAGES + "decisions/": "reviewer GET",
    PAGES + "crawls/": "manager GET POST",
    PAGES + "crawls/<int:crawl_id>/": "manager GET POST",
    PAGES + "crawls/<int:crawl_id>/stop/": "manager POST",
    API + "decisions/": "reviewer GET",
    API + "crawls/": "manager GET",
    API + "crawls/openreview/": "manager POST",
    API + "crawls/<int:crawl_id>/": "manager GET",
    API + "crawls/<int:crawl_id>/stop/": "manager POST",
    API + "crawls/<int:crawl_id>/resume/": "manager POST",
    PAGES + "review/": "reviewer GET",
    PAGES + "review/<int:number>/": "reviewer GET",
    PAGES + "review/bulk/": "manager GET POST",
    PAGES + "review/bulk/<int:batch_id>/undo/": "manager POST",
    PAGES + "review/bulk/<int:batch_id>/audit/": "manager POST",
    PAGES + "statistics/": "reviewer GET",
    PAGES + "settings/": "manager GET POST",
    PAGES + "delete/": "manager POST",
    PAGES + "people/": "manager GET POST",
    PAGES + "people/change/": "manager POST",
    PAGES + "invitations/<int:invitation_id>/revoke/": "manager POST",
    PAGES + "forecasts/": "manager GET POST",
    API + "forecasts/": "manager GET POST",
    PAGES + "checks/": "manager GET POST",
    PAGES + "checks/papers/": "manager GET POST",
    PAGES + "checks/papers/<int:number>/": "manager POST",
    PAGES + "checks/worker/": "manager GET POST",
    PAGES + "checks/attempts/<int:attempt_id>/": "manager GET",
    API + "standing/": "worker GET",
    API + "checks/": "manager GET POST",
    API + "checks/papers/": "manager POST",
    API + "checks/workers/": "manager GET POST",
    PAGES + "import/": "manager GET POST",
    PAGES + "import/<int:job_id>/": "manager GET POST",
    PAGES + "label-studio-config/": "manager GET",
    PAGES + "export/": "manager GET POST",
    PAGES + "exports/<int:export_id>/": "manager GET",
    PAGES + "exports/<int:export_id>/file/": "manager GET",
    PAGES + "releases/": "manager GET POST",
    PAGES + "releases/<str:release_name>/": "manager GET",
    PAGES + "releases/<str:release_name>/file/": "manager GET",
    PAGES + "releases/<str:release_name>/act/": "manager POST",
    PAGES + "models/": "manager GET POST",
    PAGES + "models/<int:version>/": "manager GET",
    PAGES + "models/<int:version>/pin/": "manager POST",
    PAGES + "models/<int:version>/unpin/": "manager POST",
    PAGES + "jobs/<int:job_id>/cancel/": "manager POST",
    PAGES + "acceptance/": "manager GET POST",
    PAGES + "acceptance/<int:version>/": "manager GET",
    PAGES + "acceptance/<int:version>/pin/": "manager POST",
    PAGES + "acceptance/<int:version>/unpin/": "manager POST",
    PAGES + "papers/<int:number>/score/": "reviewer GET",
    PAGES + "drafts/": "worker GET POST",
    API + "acceptance/models/": "manager GET",
    API + "acceptance/models/<int:version>/pin/": "manager POST",
    API + "acceptance/models/<int:version>/unpin/": "manager POST",
    API + "acceptance/train/": "manager POST",
    API + "papers/<int:number>/score/": "reviewer GET",
    API + "drafts/": "worker GET",  # test_drafts.py tries its POST.
    PAGES + "dashboard/": "manager GET POST",
    PAGES + "questionnaire/": "manager GET POST",
    PAGES + "questionnaire/question/": "manager GET POST",
    PAGES + "questionnaire/type/": "manager GET POST",
    PAGES + "questionnaire/replace/": "manager GET POST",
    PAGES + "questionnaire/download/": "manager GET",
    API: "worker GET",
    API + "questionnaire/": "worker GET",  # test_questionnaire.py tries its PUT as each role.
    API + "dashboard/": "manager GET",
    API + "dashboard/curve/": "manager POST",
    API + "dashboard/census/": "manager POST",
    "study/": "outsider GET",
    PAGES + "studies/": "manager GET",
    PAGES + "studies/new/": "manager GET POST",
    PAGES + STUDY: "manager GET POST",
    PAGES + STUDY + "edit/": "manager GET POST",
    PAGES + STUDY + "participants.csv": "manager GET",
    PAGES + PARTICIPANT: "manager GET POST",
    API + "studies/": "manager GET POST",
    API + STUDY: "manager GET PATCH",
    API + STUDY + "participants/": "manager GET",
    API + STUDY + "participants.csv": "manager GET",
    API + PARTICIPANT: "manager GET",
    API + PARTICIPANT + "reset/": "manager POST",
    API + PARTICIPANT + "release/": "manager POST",
    API + "models/<int:version>/pin/": "manager POST",
    API + "models/<int:version>/unpin/": "manager POST",
    API + "jobs/<int:job_id>/cancel/": "manager POST",
    API + "next/": "worker POST",
    API + "papers/": "reviewer GET",
    API + "papers/<int:number>/": "reviewer GET",
    API + "review/next/": "reviewer POST",
    API + "review/<int:number>/": "reviewer GET POST",
    API + "review/<int:number>/accept/": "reviewer POST",
    API + "review/bulk/": "manager GET POST",
    API + "review/bulk/<int:batch_id>/undo/": "manager POST",
    API + "review/bulk/<int:batch_id>/audit/": "manager POST",
    API + "statistics/": "reviewer GET",
    API + "import/": "manager POST",
    API + "import/<int:job_id>/": "manager POST",
    API + "label-studio-config/": "manager GET",
    API + "export/": "manager GET",
    API + "exports/": "manager POST",
    API + "exports/<int:export_id>/file/": "manager GET",
    API + "releases/": "manager GET POST",
    API + "releases/<str:release_name>/": "manager GET",
    API + "releases/<str:release_name>/file/": "manager GET",
    API + "releases/<str:release_name>/verify/": "manager POST",
    API + "releases/<str:release_name>/cancel/": "manager POST",
    API + "models/": "manager GET",
    API + "train/": "manager POST",
    API + "jobs/<int:job_id>/": "manager GET",
}
OWN_WORK = {
    PAGES + "work/<int:assignment_id>/": "GET",
    ASSIGNMENT: "GET",
    ASSIGNMENT + "suggestions/": "POST",
    ASSIGNMENT + "draft/": "PUT",
    ASSIGNMENT + "submit/": "POST",
    ASSIGNMENT + "skip/": "POST",
    PAGES + "drafts/<int:draft_id>/": "GET",
    API + "drafts/<int:draft_id>/": "GET",
    PAGES + "drafts/<int:draft_id>/delete/": "POST",
}
# Their own tests are in test_accounts.py.
PUBLIC = {
    *("sign-in/", "sign-out/", "api/v1/schema/"),
    *("setup/<str:secret>/", "join/<str:secret>/", "password/<uidb64>/<token>/"),
    *("study/<str:secret>/", "resume/<int:participant_id>/<str:secret>/"),  # In test_prolific.py.
}


def all_routes(patterns, prefix=""):
    for entry in patterns:
        if isinstance(entry, URLResolver):
            yield from all_routes(entry.url_patterns, prefix + str(entry.pattern))
        else:
            yield prefix + str(entry.pattern)


def attempt_at(task):
    answers = Annotation.objects.get(assignment=task["id"])
    known = {"project": answers.paper.project, "scored_at": answers.created_at}
    return Attempt.objects.create(assignment=answers.assignment, annotation=answers, **known)


def populate(team):
    job_id = team.upload(papers(1))
    team.load(papers(2))
    task = team.ann.annotate()
    team.manager.browser.post(
        f"/projects/{team.project.slug}/people/", {"role": "worker", "places": 1}
    )
    team.project.versions.create(
        number=1, name="quick", seed=0, papers=0, answers=0, seconds=0, scores={"questions": {}}
    )
    counts = dict.fromkeys(["seed", "seconds", "papers", "accepted", "full_texts"], 0)
    team.project.acceptance_versions.create(number=1, name="mhm", scores={}, **counts)
    study = team.project.studies.create(places=1, papers_each=1, completion_code="C1")
    participant = study.participants.create(
        project=team.project, user=create_user(f"participant-{study.pk}"), quota=1
    )
    return {
        "study_id": study.pk,
        "draft_id": team.project.drafts.create(author=team.ann.user).pk,
        "participant_id": participant.pk,
        "version": 1,
        "slug": team.project.slug,
        "job_id": job_id,
        "crawl_id": team.project.crawls.create(years=[2024]).pk,
        "batch_id": team.project.batches.create(threshold=1, audit_papers=20).pk,
        "release_name": team.manager.post("releases/", RELEASE).json()["name"],
        "export_id": team.manager.post("exports/").json()["id"],
        "assignment_id": task["id"],
        "attempt_id": attempt_at(task).pk,
        "number": team.reviewer.next_to_review()["number"],
        "invitation_id": team.project.invitations.get().pk,
        "user": team.bob.user.pk,
    }


def is_let_in(person, method, route, values):
    url = "/" + re.sub(r"<\w+:(\w+)>", lambda found: str(values[found[1]]), route)
    client = Client() if person is None else person.program if "api/" in url else person.browser
    if method == "POST" and "api/" not in url or url.endswith("import/") and method == "POST":
        response = client.post(url, {"user": values["user"], "role": "worker"})
    else:
        response = client.generic(method, url, "{}", "application/json")
    assert response.status_code not in (405, 415)
    sent_to_sign_in = response.get("Location", "").startswith("/sign-in/")
    return response.status_code not in (401, 403, 404) and not sent_to_sign_in


@pytest.fixture
def people(team):
    elsewhere = Team("elsewhere")
    outsider = elsewhere.add("olga", "reviewer")
    return dict(zip(ROLES, [None, outsider, team.ann, team.reviewer, team.manager], strict=True))


def test_the_tables_name_every_route():
    assert set(all_routes(get_resolver().url_patterns)) == {*ROUTES, *OWN_WORK, *PUBLIC}


@pytest.mark.parametrize("role", ROLES)
def test_each_route_lets_in_exactly_the_roles_that_it_should(team, people, role):
    values = populate(team)
    for route, rule in ROUTES.items():
        least, *methods = rule.split()
        for method in methods:
            expected = ROLES.index(role) >= ROLES.index(least)
            assert is_let_in(people[role], method, route, values) == expected, (method, route)
    for route, method in OWN_WORK.items():
        assert is_let_in(people[role], method, route, values) == (role == "worker"), route


def test_a_manager_elsewhere_is_an_outsider_here(team):
    values, outsider = populate(team), Team("elsewhere").add("olga", "manager")
    for route, rule in ROUTES.items():
        for method in rule.split()[1:] if "slug" in route else ():
            assert not is_let_in(outsider, method, route, values), (method, route)


def test_our_projects_address_opens_nothing_of_another_project(team):
    foreign = populate(Team("elsewhere")) | {"slug": "lark"}
    of_one_project = "number|release_name|(study|crawl|attempt|batch|job|export)_id"
    for route, rule in ROUTES.items():
        for method in rule.split()[1:] if re.search(of_one_project, route) else ():
            assert not is_let_in(team.manager, method, route, foreign), (method, route)
    assert not is_let_in(team.ann, "GET", PAGES + "work/<int:assignment_id>/", foreign)
    team.manager.browser.post(f"/projects/lark/invitations/{foreign['invitation_id']}/revoke/")
    assert Invitation.objects.filter(pk=foreign["invitation_id"]).exists()


def test_a_verdict_cannot_reach_another_papers_annotation(team):
    populate(team)
    elsewhere = Team("elsewhere")
    populate(elsewhere)
    mixed = elsewhere.reviewer.next_to_review() | {
        "number": team.reviewer.next_to_review()["number"]
    }
    assert team.reviewer.judge(mixed).status_code == 400
    assert elsewhere.export() == []


def test_the_owner_manages_every_project(team):
    assert "Delete this project" in Person(create_user("boss", is_owner=True), "lark").page(
        "settings/"
    )


def test_a_removed_member_loses_their_assignments_but_their_answers_stay(team):
    values = populate(team)
    team.manager.browser.post("/projects/lark/people/change/", {"user": team.ann.user.pk})
    assert not is_let_in(team.ann, "GET", ASSIGNMENT, values)
    assert team.export("raw")[0]["annotations"][0]["worker"] == "ann"


def test_a_signed_in_browser_needs_the_csrf_token(team):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(team.manager.user)
    assert browser.post("/projects/lark/delete/", {"confirm": "lark"}).status_code == 403
    assert browser.post("/api/v1/projects/lark/next/", {}, "application/json").status_code == 403
