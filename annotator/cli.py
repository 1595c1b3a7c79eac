"""The `paperlight` command: Django's own dispatcher, with help that lists only our commands."""

import os
import sys
from importlib.metadata import version

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands, load_command_class

CONSOLE_APP = "annotator.console"


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
    arguments = sys.argv[1:]
    if arguments == ["--version"]:
        print(version("paperlight"))
        return
    try:
        django.setup()
    except ImproperlyConfigured as error:
        sys.exit(f"Error: {error}")
    if arguments in ([], ["help"], ["-h"], ["--help"]):
        print("usage: paperlight COMMAND [--help]\n")
        for name in sorted(name for name, app in get_commands().items() if app == CONSOLE_APP):
            print(f"  {name:<9}{load_command_class(CONSOLE_APP, name).help}")
        return
    execute_from_command_line(["paperlight", *arguments])
