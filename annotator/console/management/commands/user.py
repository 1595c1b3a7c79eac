from argparse import ArgumentParser
from typing import Any

from django.db import transaction

from annotator.accounts.actions import create_user, set_password_path
from annotator.accounts.models import User
from annotator.accounts.tokens import issue_token
from annotator.console.base import PaperlightCommand
from annotator.projects.access import operator_seat
from annotator.projects.members import set_role
from annotator.projects.models import Role
from annotator.web.links import full_url
from modeling.errors import InvalidInput


class Command(PaperlightCommand):
    help = "Add people to a project, or print a link that sets a new password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        add = actions.add_parser("add", help="ends with each name and its API token")
        add.add_argument("names", nargs="+", metavar="NAME")
        add.add_argument("--project", required=True, metavar="SLUG")
        add.add_argument("--role", choices=Role.values, default=Role.WORKER.value)
        actions.add_parser("link", help="for a forgotten password").add_argument("name")

    def handle(self, action: str, **options: Any) -> None:
        if action == "add":
            self._add(options["names"], options["project"], options["role"])
        elif user := User.objects.named(options["name"]).first():
            self.stdout.write(full_url(set_password_path(user)))
        else:
            raise InvalidInput(f"There is no user {options['name']!r}.")

    def _add(self, names: list[str], slug: str, role: str) -> None:
        seat, tokens = operator_seat(slug), {}
        with transaction.atomic():
            for name in names:
                user = User.objects.named(name).first() or create_user(name)
                set_role(seat, user, role)
                tokens[user] = issue_token(user)
        for user in tokens:
            if not user.has_usable_password():
                self.stderr.write(f"{user} sets a password at {full_url(set_password_path(user))}")
        for user, token in tokens.items():
            self.stdout.write(f"{user} {token}")
