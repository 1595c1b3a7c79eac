"""What a person does on the annotation and review pages, with a mouse, a finger or keys."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.samples import answer, span

PASSWORD = "a long enough password"
# Measured on the text itself, apart from the product's own arithmetic.
_BOXES = """([quote, last]) => {
  const node = document.querySelector(".passage-text").firstChild;
  const range = new Range();
  const start = node.data.indexOf(quote);
  const words = [...quote.matchAll(/\\S+/g)];
  const word = words.at(last ? -1 : 0);
  range.setStart(node, start + word.index);
  range.setEnd(node, start + word.index + word[0].length);
  return range.getBoundingClientRect().toJSON();
}"""

# Found and measured in one go, since each repaint replaces the elements.
_MARK_EDGES = """(label) => {
  const tag = [...document.querySelectorAll(".mark-tag")].find((t) => t.textContent === label);
  const lines = [...tag.parentElement.querySelectorAll(".mark-line")];
  return [lines[0].getBoundingClientRect().left, lines.at(-1).getBoundingClientRect().right];
}"""


def sign_up(page, link, name):
    page.goto(link)
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Make my account").click()


def offer(question, quotes, others=(), suggested=True):
    """One question of a model's suggestions."""
    alternatives = [{edge: span(quote)[edge] for edge in ("start", "end")} for quote in others]
    return answer(question, *quotes) | {
        "suggested": suggested,
        "confidence": 0.5,
        "alternatives": alternatives,
    }


def set_assignment(installation, slug, **fields):
    """Writes to a project's assignments behind the server's back, so that no model is needed."""
    script = f"Assignment.objects.filter(project__slug={slug!r}).update(**{fields!r})"
    installation.run("shell", "-c", script)


def serious_findings(page):
    violations = Axe().run(page).response["violations"]
    return [
        (page.url, violation["id"], [node["html"] for node in violation["nodes"]])
        for violation in violations
        if violation["impact"] in ("serious", "critical")
    ]


class Desk:
    def __init__(self, page):
        self.page = page
        self.wait()

    def wait(self):
        expect(self.page.locator(".step").first).to_be_visible()

    def reload(self):
        self.page.reload()
        self.wait()

    def box(self, quote, last=False):
        return self.page.evaluate(_BOXES, [quote, last])

    def point(self, quote, last=False):
        box = self.box(quote, last)
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def drag_between(self, start, end):
        mouse = self.page.mouse
        mouse.move(*start)
        mouse.down()
        mouse.move(*end, steps=3)
        mouse.up()

    def drag(self, quote):
        """From just inside its first word to just inside its last."""
        first, last = self.box(quote), self.box(quote, last=True)
        self.drag_between(
            (first["left"] + 3, self.point(quote)[1]),
            (last["right"] - 3, self.point(quote, last=True)[1]),
        )

    def press(self, keys):
        for key in keys.split():
            self.page.keyboard.press(key)

    def step(self, key):
        return self.page.locator(f'#steps > [data-key="{key}"]')

    def choose(self, key):
        self.step(key).locator(".step-head").first.click()

    def expect_quotes(self, key, *quotes):
        expect(self.step(key).locator("q")).to_have_text(list(quotes))

    def expect_drawn(self, label, quote):
        """The mark with this label starts and ends where the quote does."""
        expect(self.page.locator(".mark-tag").get_by_text(label, exact=True)).to_be_visible()
        left, right = self.page.evaluate(_MARK_EDGES, label)
        assert abs(left - self.box(quote)["left"]) < 2
        assert abs(right - self.box(quote, last=True)["right"]) < 2

    def settle_the_rest(self):
        """Accepts what each open step holds, and says "no answer" where it holds nothing."""
        while self.page.locator("#steps > .step:not(.done)").count():
            empty = self.page.locator('.step.blank[aria-current]:not([data-key="proposes"])')
            self.press("n" if empty.count() else "Enter")

    def submit(self):
        self.settle_the_rest()
        with self.page.expect_response("**/submit/") as reply:
            self.page.get_by_role("button", name="Submit").click()
        assert reply.value.ok
