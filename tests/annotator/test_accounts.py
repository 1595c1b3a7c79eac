import re
from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.test import Client
from django.utils import timezone
from drf_spectacular.validation import validate_schema

from annotator.accounts.actions import owner_setup_path
from annotator.accounts.models import ApiToken, User
from annotator.projects.models import Invitation

PASSWORD = "a long enough password"


def sign_up(path, name, password=PASSWORD):
    client = Client()
    return client, client.post(path, {"username": name, "password": password})


def invitation_link(team, role="reviewer", places=1):
    page = team.manager.browser.post("/projects/lark/people/", {"role": role, "places": places})
    return re.search(r"/join/\w+/", page.text)[0]


def api_status(token):
    return (
        Client().get("/api/v1/projects/", headers={"Authorization": f"Token {token}"}).status_code
    )


def test_the_owners_link_works_once_and_cannot_be_guessed():
    link = owner_setup_path()
    assert sign_up("/setup/guess/", "mallory")[1].status_code == 404
    assert "too short" in sign_up(link, "ada", "short")[1].text
    browser, _ = sign_up(link, "ada")
    assert "Open the sample" in browser.get("/").text
    assert sign_up(link, "mallory")[1].status_code == 404
    assert list(User.objects.values_list("username", "is_owner")) == [("ada", True)]


def test_an_invitation_gives_its_role_to_as_many_as_it_allows(team):
    link = invitation_link(team, places=2)
    assert "is taken" in sign_up(link, "ANN")[1].text
    browser, _ = sign_up(link, "cy")
    assert browser.get("/projects/lark/review/").status_code == 200
    assert browser.get("/projects/lark/export/").status_code == 403
    team.ann.browser.post(link)
    assert team.ann.get("papers/").status_code == 200
    assert sign_up(link, "di")[1].status_code == 404
    assert not User.objects.filter(username="di").exists()


def test_an_invitation_never_lowers_a_role(team):
    team.manager.browser.post(invitation_link(team, "worker"))
    assert team.manager.get("models/").status_code == 200
    assert Invitation.objects.get().places_left == 1


def test_an_expired_or_withdrawn_invitation_opens_nothing(team):
    expired = invitation_link(team)
    Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    withdrawn = invitation_link(team)
    assert Client().get(withdrawn).status_code == 200
    team.manager.browser.post(f"/projects/lark/invitations/{Invitation.objects.last().pk}/revoke/")
    assert [Client().get(link).status_code for link in (expired, withdrawn)] == [404, 404]


def test_user_add_ends_with_names_and_tokens_that_are_stored_as_digests(team, command):
    lines = command("user", "add", "cy", "di", "--project", "lark", "--role", "worker").splitlines()
    tokens = dict(line.split() for line in lines[-2:])
    assert list(tokens) == ["cy", "di"]
    assert (api_status(tokens["cy"]), api_status("wrong")) == (200, 401)
    assert not ApiToken.objects.filter(digest=tokens["cy"]).exists()


def test_user_add_adds_everyone_or_nobody(team, command):
    with pytest.raises(CommandError, match="cannot be a name"):
        command("user", "add", "cy", "two words", "--project", "lark")
    assert not User.objects.filter(username="cy").exists()


def test_a_password_link_works_once(team, command):
    link, browser = command("user", "link", "ann").strip(), Client()
    form = browser.get(link)["Location"]
    browser.post(form, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert "used up" in Client().get(link).text
    assert sign_up("/sign-in/", "Ann")[1]["Location"] == "/"
    browser.post("/sign-out/")
    assert browser.get("/").status_code == 302


def test_a_new_token_replaces_the_old_one(team):
    page = team.ann.browser.post("/account/", {"action": "token"}).text
    assert api_status(re.search(r'readonly value="(\w+)"', page)[1]) == 200
    assert team.ann.get("").status_code == 401


def test_the_schema_is_valid_openapi():
    schema = Client().get("/api/v1/schema/").json()
    validate_schema(schema)
    assert "/api/v1/assignments/{assignment_id}/submit/" in schema["paths"]
