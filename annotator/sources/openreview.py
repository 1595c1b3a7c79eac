"""The steps of a crawl of OpenReview: every listing page by page, and then one PDF at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

from django.db import transaction

from annotator.jobs.models import JobKind
from annotator.jobs.running import Run
from annotator.papers.full_text import read_paper
from annotator.papers.report import ImportReport
from annotator.papers.storing import store_batch, store_decisions, store_full_text
from annotator.sources.models import Crawl, WantedPdf
from annotator.sources.report import CrawlReport
from crawler.fulltext import ReaderUnavailable, UnreadablePaper
from crawler.fulltext.limits import MAX_BYTES
from crawler.http import ServiceError, TooLarge, Unavailable
from crawler.openreview.api import Api, NotServed
from crawler.openreview.listing import Page, read_page
from crawler.openreview.pdfs import fetch_pdf
from crawler.openreview.years import REMOVED, Edition
from crawler.records import Refusal

# With PDFs, the share of the progress bar that the listings take.
_LISTINGS_SHARE = 0.05


def take_step(crawl: Crawl, api: Api, run: Run) -> bool:
    """Stores one page or one PDF together with the new position. False if nothing was left."""
    if remaining := _listings(crawl)[crawl.listings_read :]:
        edition, invitation = remaining[0]
        page = read_page(api, edition, invitation, crawl.after)
        with _saving(crawl, run) as report:
            _store_page(crawl, edition, page, report)
            _advance(crawl, edition, invitation, page, report)
    elif wanted := crawl.wanted.order_by("pk").first():
        _take_pdf(crawl, api, run, wanted)
    else:
        return False
    return True


def progress_of(crawl: Crawl) -> tuple[float, str]:
    report, listings = CrawlReport.of(crawl), _listings(crawl)
    weight = _LISTINGS_SHARE if crawl.pdfs else 1
    if crawl.listings_read < len(listings):
        edition, invitation = listings[crawl.listings_read]
        kind = REMOVED.get(invitation.rpartition("/")[2], "").replace("_reject", "-rejected")
        step = f"ICLR {edition.year}, {kind or 'submitted'} papers"
        part = min(report.read / report.listed, 1) if report.listed else 0
        count = f": {report.read:,} of {report.listed:,}" if report.listed else ""
        return weight * (crawl.listings_read + part) / len(listings), step + count
    if not report.pdfs_wanted:
        return 1, ""
    share = weight + (1 - weight) * report.pdfs_tried / report.pdfs_wanted
    return share, f"PDFs: {report.pdfs_tried:,} of {report.pdfs_wanted:,}"


def kind_of_turn(crawl: Crawl) -> JobKind:
    """Training waits for the listings, which take minutes, and never for PDFs."""
    return JobKind.CRAWL if crawl.listings_read < len(_listings(crawl)) else JobKind.CRAWL_PDFS


def _listings(crawl: Crawl) -> list[tuple[Edition, str]]:
    return [(each, name) for each in map(Edition, crawl.years) for name in each.listings]


@contextmanager
def _saving(crawl: Crawl, run: Run) -> Iterator[CrawlReport]:
    with transaction.atomic():
        crawl.project.lock()
        report = CrawlReport.of(crawl)
        yield report
        crawl.report, crawl.setbacks = asdict(report), 0
        crawl.save(update_fields=["listings_read", "after", "report", "setbacks"])
        share, step = progress_of(crawl)
        run.record(progress=share, step=step)


def _store_page(crawl: Crawl, edition: Edition, page: Page, report: CrawlReport) -> None:
    project, year = crawl.project, edition.year
    added, changed = store_decisions(project, {s.id: s.decision for s in page.submissions})
    report.decisions_added += added
    report.decisions_changed += changed
    stored = ImportReport()
    store_batch(project, [each.paper for each in page.submissions], stored, validated=False)
    report.added += stored.added
    report.known += stored.merged
    report.refused += stored.refused
    report.not_public += page.notes - len(page.submissions)
    for each in page.submissions:
        if isinstance(each.paper, Refusal):
            report.note(each.id, year, each.paper.reason)
        elif each.decision.raw and not each.decision.name:
            report.warn(f"ICLR {year} has a decision of no known class: {each.decision.raw:.80}")
        elif not (each.decision.name or edition.is_v2):
            report.warn(f"ICLR {year} is over, but some of its papers came without a decision.")
    if crawl.pdfs:
        report.pdfs_wanted += _want_pdfs(crawl, edition, page)


def _want_pdfs(crawl: Crawl, edition: Edition, page: Page) -> int:
    """PDFs are rationed, so none is fetched twice, or for a paper that never trains a model."""
    ids = [each.id for each in page.submissions if each.decision.name not in REMOVED.values()]
    papers = crawl.project.papers.filter(key__in=ids, details__sections__0__isnull=True)
    numbers = set(papers.values_list("pk", flat=True))
    numbers -= set(crawl.wanted.filter(paper__in=numbers).values_list("paper", flat=True))
    WantedPdf.objects.bulk_create(
        WantedPdf(crawl=crawl, paper_id=number, year=edition.year) for number in sorted(numbers)
    )
    return len(numbers)


def _advance(
    crawl: Crawl, edition: Edition, invitation: str, page: Page, report: CrawlReport
) -> None:
    report.listed = report.listed or page.total
    report.read += page.notes
    crawl.after = page.last
    if page.notes:
        return
    if report.read < report.listed:
        report.warn(f"{invitation} lists {report.listed:,} papers, but {report.read:,} came.")
    elif not report.read and invitation == edition.listings[0]:
        fault = f"OpenReview lists no submissions for ICLR {edition.year}."
        if len(crawl.years) == 1:
            raise ServiceError(f"{fault} They may not be public yet.")
        report.warn(fault)
    crawl.listings_read += 1
    report.listed = report.read = 0


def _take_pdf(crawl: Crawl, api: Api, run: Run, wanted: WantedPdf) -> None:
    if wanted.paper.details.get("sections"):  # It came by another way in the meantime.
        with _saving(crawl, run) as report:
            report.pdfs_wanted -= 1
            wanted.delete()
        return
    key, details, fault = wanted.paper.key, {}, ""
    try:
        pdf = fetch_pdf(api, Edition(wanted.year), key, MAX_BYTES)
        details = read_paper(pdf.data).details | {"text_version": pdf.version.value}
    except (NotServed, TooLarge, UnreadablePaper) as error:
        fault = str(error)
    except ReaderUnavailable as error:
        raise Unavailable(str(error)) from None
    with _saving(crawl, run) as report:
        if details.get("sections"):
            store_full_text(crawl.project, wanted.paper_id, details)
            report.texts[details["text_version"]] = report.texts.get(details["text_version"], 0) + 1
        else:
            report.pdfs_failed += 1
            report.note(key, wanted.year, f"No full text. {fault or 'Its PDF has no sections.'}")
        wanted.delete()
