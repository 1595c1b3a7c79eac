"""Sends our `label-studio` export through a running Label Studio, and imports what comes back.

    python -m benchmarks.label_studio URL TOKEN [--login EMAIL PASSWORD]

TOKEN is a legacy API token. With a login, it also reads the highlights in Label Studio's editor
and drags new ones. It deletes the projects that it makes, and fails on the first difference.
"""

import argparse
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

from playwright.sync_api import Page, sync_playwright

from benchmarks.served import installation, run

TEXT = (
    "🙂 We bound 𝒪(n) <cost> & propose Lark, a parser.\r\nIt reads\r\nlong tables 🤗 in one pass."
)
MARKED = {"model": "Lark, a parser", "objective": "propose Lark", "problem": "reads\r\nlong tables"}
DRAGGED = ("one pass", "parser.\r\nIt")
# Where a piece of the text is on the screen, whichever highlights have cut it into nodes.
_FIND_EDGES = """quote => {
  const walker = document.createTreeWalker(
    document.querySelector(".lsf-htx-richtext"), NodeFilter.SHOW_TEXT);
  const places = [];
  let text = "";
  for (let node; (node = walker.nextNode()); text += node.data)
    for (let at = 0; at < node.length; at++)
      if (!/\\s/.test(node.data[at])) places.push([node, at]);
  const wanted = quote.replace(/\\s/g, ""), start = text.replace(/\\s/g, "").indexOf(wanted);
  return [start, start + wanted.length - 1].map(index => {
    const range = new Range(), [node, at] = places[index];
    range.setStart(node, at);
    range.setEnd(node, at + 1);
    return range.getBoundingClientRect().toJSON();
  });
}"""


class LabelStudio:
    def __init__(self, address: str, token: str) -> None:
        self.address, self._token = address.rstrip("/"), token

    def call(self, path: str, body: object = None, method: str | None = None) -> Any:
        headers = {"Authorization": f"Token {self._token}", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        with urlopen(Request(f"{self.address}/api/{path}", data, headers, method=method)) as reply:
            return json.loads(reply.read() or "null")

    @contextmanager
    def project(self, config: str, tasks: object) -> Iterator[int]:
        number = self.call("projects/", {"title": "Paperlight", "label_config": config})["id"]
        try:
            self.call(f"projects/{number}/import", tasks)
            yield number
        finally:
            self.call(f"projects/{number}/", method="DELETE")


def answer(key: str, quote: str) -> dict[str, Any]:
    start = TEXT.index(quote)
    return {"question": key, "spans": [{"start": start, "end": start + len(quote)}]}


def example() -> dict[str, Any]:
    answers = [answer(*each) for each in MARKED.items()]
    answers.append({"question": "experiment", "status": "no_answer"})
    workers = [
        {"worker": "w1", "proposes": ["model"], "not_proposed": ["dataset"], "answers": answers},
        {"worker": "w2", "answers": [*answers, {"question": "result", "status": "nonsensical"}]},
    ]
    return {"id": "lark", "title": "Lark", "abstract": TEXT, "annotations": workers}


def export(slug: str, include: str, folder: Path, format: str = "jsonl") -> str:
    path = folder / "export"
    run("export", "--project", slug, "--include", include, "--format", format, "-o", path)
    return path.read_text()


def statements(slug: str, folder: Path, include: str, *, named: bool) -> set[tuple[Any, ...]]:
    """Every span, status and tick of a project."""
    found: set[tuple[Any, ...]] = set()
    for paper in map(json.loads, export(slug, include, folder).splitlines()):
        for labels in paper["annotations"] if include == "raw" else [paper]:
            who = (paper["id"], paper["abstract"], labels["worker"] if named else "")
            found |= {(*who, n, k) for n in ("proposes", "not_proposed") for k in labels.get(n, ())}
            for each in labels["answers"]:
                found.add((*who, each["question"], each["status"]))
                found |= {(*who, each["question"], s["start"], s["text"]) for s in each["spans"]}
    return found


def check(claim: str, found: set[Any], expected: set[Any]) -> None:
    if found != expected:
        raise SystemExit(f"Failed: {claim}.\nExtra: {found - expected}\nLost: {expected - found}")
    print(f"{claim}: all {len(expected):,}")


def use_editor(page: Page, address: str, project: int, task: int, picture: Path | None) -> None:
    page.goto(f"{address}/projects/{project}/data?task={task}")
    page.locator(".htx-highlight").first.wait_for(timeout=120_000)
    shown = page.eval_on_selector_all(
        ".htx-highlight", "all => all.map(each => [each.classList[1], each.textContent])"
    )
    regions: dict[str, str] = {}
    for region, piece in shown:
        regions[region] = regions.get(region, "") + "".join(piece.split())
    if picture:
        page.screenshot(path=picture)
    expected = {"".join(quote.split()) for quote in MARKED.values()}
    check("The editor highlights the right words", set(regions.values()), expected)
    for quote in DRAGGED:
        page.keyboard.press("Escape")
        page.locator(".lsf-label", has_text="improvement").click()
        first, last = page.evaluate(_FIND_EDGES, quote)
        page.mouse.move(first["left"] + 1, first["top"] + first["height"] / 2)
        page.mouse.down()
        page.mouse.move(last["right"] - 1, last["top"] + last["height"] / 2, steps=5)
        page.mouse.up()
    with page.expect_response(
        lambda reply: reply.request.method == "PATCH" and "annotations" in reply.url
    ):
        page.get_by_role("button", name="submit").first.click()


@contextmanager
def signed_in(address: str, email: str, password: str) -> Iterator[Page]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1700, "height": 1000})
        # Its pages ask other hosts for fonts and tips.
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        page.goto(f"{address}/user/login/")
        page.fill("[name=email]", email)
        page.fill("[name=password]", password)
        with page.expect_navigation():
            page.press("[name=password]", "Enter")
        yield page


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("token")
    parser.add_argument("--login", nargs=2, metavar=("EMAIL", "PASSWORD"))
    parser.add_argument("--screenshot", type=Path, metavar="FILE")
    parser.add_argument("--papers", type=Path, metavar="FILE", help="in place of the example")
    parser.add_argument("--questionnaire", type=Path, metavar="FILE")
    options = parser.parse_args()
    studio = LabelStudio(options.url, options.token)
    print("Label Studio", studio.call("version/")["release"])
    questions = ["--questionnaire", options.questionnaire] if options.questionnaire else []
    with installation(retrain_after=0) as folder:
        (folder / "example.jsonl").write_text(json.dumps(example()))
        run("project", "create", "source", *questions)
        run("import", options.papers or folder / "example.jsonl", "--project", "source")
        config = run("lsconfig", "--project", "source")
        for include in ("raw", "consensus"):
            named = include == "raw"
            expected = statements("source", folder, include, named=named)
            tasks = json.loads(export("source", include, folder, "label-studio"))
            with studio.project(config, tasks) as project:
                if options.login and not named and not options.papers:
                    task = studio.call(f"tasks/?project={project}")["tasks"][0]["id"]
                    with signed_in(studio.address, *options.login) as page:
                        use_editor(page, studio.address, project, task, options.screenshot)
                    where = ("lark", TEXT, "", "improvement")
                    expected |= {
                        (*where, "answered"),
                        *((*where, TEXT.index(q), q) for q in DRAGGED),
                    }
                for kind in ("JSON", "JSON_MIN"):
                    slug, path = f"{include}-{kind}".lower(), folder / "back.json"
                    path.write_text(
                        json.dumps(studio.call(f"projects/{project}/export?exportType={kind}"))
                    )
                    run("project", "create", slug, *questions)
                    run("import", path, "--project", slug, "--strict")
                    found = statements(slug, folder, "raw", named=named)
                    check(
                        f"Spans, statuses and ticks of {include}, back as {kind}", found, expected
                    )


if __name__ == "__main__":
    main()
