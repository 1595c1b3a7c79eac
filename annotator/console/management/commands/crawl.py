import sys
from argparse import ArgumentParser
from getpass import getpass
from typing import Any

from annotator.console.base import PaperlightCommand, progress_bar
from annotator.projects.access import Seat, operator_seat
from annotator.sources.crawling import crawl_here, resume_crawl, same_crawls, start_crawl
from annotator.sources.forms import CrawlForm
from annotator.sources.logins import CodeNeeded, Login, operator_login, token_for
from annotator.sources.models import Crawl, CrawlState
from annotator.sources.report import CrawlReport
from annotator.web.forms import cleaned
from modeling.errors import InvalidInput

NOTES_SHOWN = 10
_VARIABLES = (
    "PAPERLIGHT_OPENREVIEW_USERNAME and PAPERLIGHT_OPENREVIEW_PASSWORD,"
    " or PAPERLIGHT_OPENREVIEW_TOKEN"
)


class Command(PaperlightCommand):
    help = "Bring in papers from an outside service."

    def add_arguments(self, parser: ArgumentParser) -> None:
        sources = parser.add_subparsers(dest="source", required=True)
        openreview = sources.add_parser(
            "openreview",
            help="ICLR's papers and decisions",
            description=f"It asks for a login unless you set {_VARIABLES}."
            " Run again, it goes on where it stopped.",
        )
        openreview.add_argument("--project", required=True, metavar="SLUG")
        openreview.add_argument(
            "--years", "--year", required=True, nargs="+", help="such as 2024 or 2017-2022"
        )
        openreview.add_argument("--pdfs", action="store_true", help="fetch full text too")
        openreview.add_argument("--restart", action="store_true", help="begin at the first page")
        openreview.add_argument(
            "--background", action="store_true", help="leave it to `paperlight serve`, and return"
        )

    def handle(self, project: str, years: list[str], background: bool, **options: Any) -> None:
        seat = operator_seat(project)
        wanted = cleaned(CrawlForm({"years": " ".join(years), "pdfs": options["pdfs"]}))
        login = Login(token=_token(seat))
        last = same_crawls(seat, **wanted).first()
        if last and last.state != CrawlState.DONE and not options["restart"]:
            self.stdout.write(f"Going on where the crawl of {last.created_at:%Y-%m-%d} stopped.")
            crawl = resume_crawl(seat, last, login, queue=background)
        else:
            crawl = start_crawl(seat, **wanted, login=login, queue=background)
        if not background:
            with progress_bar(str(crawl)) as watcher:
                crawl_here(seat, crawl, watcher)
            self._report(crawl)
        if crawl.is_under_way:
            self.stdout.write(f"{crawl} goes on in the background. See Papers, OpenReview.")
        elif crawl.state != CrawlState.DONE:
            reason = crawl.reason or "Someone stopped this crawl."
            raise InvalidInput(f"{reason} Run the command again to go on from here.")

    def _report(self, crawl: Crawl) -> None:
        report = CrawlReport.of(crawl)
        lines = [f"{version}: {count:,}" for version, count in report.texts.items()]
        lines += report.warnings
        lines += [f"{note['id']}: {note['reason']}" for note in report.notes[:NOTES_SHOWN]]
        if (more := report.refused + report.pdfs_failed - NOTES_SHOWN) > 0:
            lines.append(f"and {more:,} more")
        self.stdout.write("\n  ".join([f"{crawl}: {report}", *lines]))


def _token(seat: Seat) -> str:
    """No option takes a secret, because other users of a machine can see a command's line."""
    login = operator_login()
    if not (login or sys.stdin.isatty()):
        raise InvalidInput(f"OpenReview needs a login. Set {_VARIABLES}.")
    try:
        return token_for(seat, login or _ask())
    except CodeNeeded as step:
        if not sys.stdin.isatty():
            raise InvalidInput(
                "This account has two-factor authentication."
                " Run the command in a terminal, or set PAPERLIGHT_OPENREVIEW_TOKEN."
            ) from None
        return token_for(seat, Login(pending=step.pending, code=getpass(f"{step} ")))


def _ask() -> Login:
    if username := input("OpenReview username (or nothing, to give a token): ").strip():
        return Login(username, getpass("Password: "))
    return Login(token=getpass("Token: "))
