"""Seconds from uploading a draft's PDF to its probability of acceptance on screen.

python -m benchmarks.draft_score DATA_FOLDER [--encoder NAME] [--abstracts N] [--full-texts N]

A real server holds a model trained on ICLR's abstracts and some full texts, and an extractor. The
owner uploads each PDF of 9 to 14 pages in Chromium. The first upload comes `--pause` seconds after
the server starts, so it includes whatever has not been loaded by then.
"""

import gzip
import os
import time
from itertools import islice
from pathlib import Path

import pypdfium2

from benchmarks.acceptance.iclr import parser_for
from benchmarks.served import Server, installation, run, serving

PAGES = range(9, 15)


def time_a_draft(server: Server, pdf: Path) -> tuple[float, float]:
    """To its score, and to its answers."""
    page = server.page
    page.goto(f"{server.address}/projects/bench/drafts/")
    page.get_by_label("Your draft").set_input_files(pdf)
    started = time.monotonic()
    page.get_by_role("button", name="Upload").click()
    page.locator("#probability").wait_for(timeout=120_000)
    scored = time.monotonic() - started
    page.locator(".answer").first.wait_for(timeout=120_000)
    if not page.locator(".attention progress").count():
        raise SystemExit("The model read only the abstract. Train it on more --full-texts.")
    return scored, time.monotonic() - started


def import_first(source: Path, count: int, folder: Path) -> None:
    target = folder / source.stem
    with gzip.open(source) as lines:
        target.write_bytes(b"".join(islice(lines, count)))
    run("import", target, label=f"Import {count:,} of {source.name}")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--abstracts", type=int, default=2500, help="to train on")
    parser.add_argument("--full-texts", type=int, default=400, help="to train on")
    parser.add_argument("--pause", type=float, default=20)
    options = parser.parse_args()
    os.environ.update(PAPERLIGHT_ENCODER="", PAPERLIGHT_READER="", PAPERLIGHT_GROBID_URL="")
    pages = {
        pdf: len(pypdfium2.PdfDocument(pdf)) for pdf in sorted(options.data.glob("pdfs/*.pdf"))
    }
    with installation(retrain_after=0) as folder:
        # Only training gains by the other benchmarks' vectors, since a draft is never cached.
        (options.work / "sentences").mkdir(parents=True, exist_ok=True)
        (folder / "cache").symlink_to(options.work.resolve())
        import_first(options.data / "iclr/abstracts_2017_2022.jsonl.gz", options.abstracts, folder)
        import_first(options.data / "iclr/fulltext_2017.jsonl.gz", options.full_texts, folder)
        print(run("acceptance", "train", "--encoder", options.encoder, label="Train"), end="")
        run("import", options.data / "paperqa/dev.json", "--validated", label="Import PaperQA")
        run("train", "--model", "quick", label="Train the extractor")
        with serving() as server:
            if not server.call("projects/bench/acceptance/models/")[0]["beats_chance"]:
                raise SystemExit("The model would show no score. Train it on more --abstracts.")
            time.sleep(options.pause)
            for pdf, count in pages.items():
                if count in PAGES:
                    scored, answered = time_a_draft(server, pdf)
                    print(
                        f"{pdf.name}, {count} pages: score after {scored:.1f} s,"
                        f" answers after {answered:.1f} s",
                        flush=True,
                    )


if __name__ == "__main__":
    main()
