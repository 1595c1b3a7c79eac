import { classes, el } from "../dom.js";
import { overlaps } from "./passage.js";

const LANE_PX = 3.5;
const MOST_LANES = 8;
// The line height leaves room for this many underlines without growing.
const LANES_THAT_FIT = 2;

/**
 * Shows a passage and paints marks behind it. The text is one untouched node, so no mark can
 * move a word or disturb another mark.
 *
 * A mark has `start`, `end`, `colour` and `label`, and may be `active`, `tentative`, `faded`,
 * or `focused`, which gives it a handle on each edge.
 */
export class Canvas {
  constructor(root) {
    this.root = root;
    this.body = el("p", { class: "passage-text" });
    this.layer = el("div", { class: "passage-marks", "aria-hidden": "true" });
    root.replaceChildren(this.layer, this.body);
    this.marks = [];
    this.range = new Range();
    new ResizeObserver(() => this.passage && this.repaint()).observe(root);
  }

  load(passage) {
    this.passage = passage;
    this.body.textContent = passage.text;
    this.marks = [];
    this.makeRoomFor([]);
  }

  /** Opens the lines for all that may be shown, once, so that the text never jumps. */
  makeRoomFor(marks) {
    const extra = Math.max(0, Math.max(0, ...lanesOf(marks)) + 1 - LANES_THAT_FIT);
    this.root.style.setProperty("--extra-leading", `${extra * LANE_PX}px`);
  }

  paint(marks) {
    this.marks = marks;
    this.repaint();
  }

  /** A span's box on each of its lines. Built from words, so white space adds nothing to it. */
  boxesOf(span) {
    const lines = [];
    for (const word of this.passage.words) {
      if (!overlaps(word, span)) continue;
      const piece = { start: Math.max(word.start, span.start), end: Math.min(word.end, span.end) };
      for (const box of this.#measure(piece)) {
        const line = lines.at(-1);
        if (line && Math.abs(line.top - box.top) < this.fontSize) {
          line.left = Math.min(line.left, box.left);
          line.right = Math.max(line.right, box.right);
        } else lines.push(box);
      }
    }
    return lines;
  }

  /** Boxes from the root's corner, all of one height, because fonts differ widely in theirs. */
  #measure({ start, end }) {
    this.range.setStart(this.body.firstChild, this.passage.units[start]);
    this.range.setEnd(this.body.firstChild, this.passage.units[end]);
    const half = Math.round(this.fontSize * 0.62);
    return [...this.range.getClientRects()].map(({ left, right, top, bottom }) => {
      const middle = Math.round((top + bottom) / 2 - this.origin.top) + 1;
      const x = this.origin.left;
      return { left: left - x, right: right - x, top: middle - half, bottom: middle + half };
    });
  }

  #takeBearings() {
    this.origin = this.root.getBoundingClientRect();
    this.fontSize = parseFloat(getComputedStyle(this.body).fontSize);
  }

  /** Gives a function from a pointer event to the nearest word, its line counting first. */
  wordFinder() {
    this.#takeBearings();
    const words = this.passage.words.map((word) => this.#measure(word));
    return ({ clientX, clientY }) => {
      const origin = this.root.getBoundingClientRect();
      const [x, y] = [clientX - origin.left, clientY - origin.top];
      const distances = words.map((boxes) => Math.min(...boxes.map((box) => distance(box, x, y))));
      return distances.indexOf(Math.min(...distances));
    };
  }

  repaint() {
    this.#takeBearings();
    const lanes = lanesOf(this.marks);
    const tags = [];
    this.layer.replaceChildren(
      ...this.marks.map((mark, index) => {
        const boxes = this.boxesOf(mark);
        if (!boxes.length) return ""; // The page is hidden.
        const states = ["active", "tentative", "faded", "focused"].filter((state) => mark[state]);
        const group = el("div", { class: classes("mark", mark.colour, mark.kind, ...states) });
        for (const box of boxes) {
          const line = placed("mark-line", box.left, box.top);
          line.style.width = `${box.right - box.left}px`;
          line.style.height = `${box.bottom - box.top}px`;
          line.style.setProperty("--lane", `${lanes[index] * LANE_PX}px`);
          group.append(line);
        }
        const isRepeat = (other) => other.label === mark.label && overlaps(other, mark);
        if (mark.label && !this.marks.slice(0, index).some(isRepeat)) {
          const tag = placed("mark-tag", boxes[0].left, boxes[0].top);
          tag.textContent = mark.label;
          tag.dataset.mark = index;
          tags.push({ tag, ...boxes[0] });
          group.append(tag);
        }
        if (mark.focused) group.append(handle("start", boxes[0]), handle("end", boxes.at(-1)));
        return group;
      }),
    );
    spreadOut(tags, this.root.clientWidth);
  }

  /** Scrolls to the first mark that one of the selectors finds. */
  reveal(...selectors) {
    const lines = selectors.map((selector) => this.layer.querySelector(`${selector} .mark-line`));
    lines.find(Boolean)?.scrollIntoView({ block: "nearest" });
  }
}

function distance(box, x, y) {
  // Whole steps, so that a word in a taller font is no further away than its neighbours.
  const line = Math.round(Math.abs(y - (box.top + box.bottom) / 2) / (box.bottom - box.top));
  return line * 1e4 + Math.max(box.left - x, x - box.right, 0);
}

function placed(name, left, top) {
  const node = el("div", { class: name });
  node.style.left = `${left}px`;
  node.style.top = `${top}px`;
  return node;
}

function handle(edge, box) {
  const node = placed("mark-handle", edge === "start" ? box.left - 2 : box.right + 1, box.top);
  node.style.height = `${box.bottom - box.top}px`;
  node.dataset.edge = edge;
  return node;
}

/** For each mark, the highest underline that no overlapping mark has taken. */
function lanesOf(marks) {
  const lanes = [];
  for (const mark of marks) {
    const taken = lanes.filter((_, index) => marks[index].label && overlaps(marks[index], mark));
    let lane = 0;
    while (taken.includes(lane) && lane < MOST_LANES - 1) lane++;
    lanes.push(lane);
  }
  return lanes;
}

/** Moves tags sideways until none covers another or leaves the page. */
function spreadOut(tags, width) {
  for (const entry of tags) entry.width = entry.tag.offsetWidth + 3;
  for (const line of Map.groupBy(tags, ({ top }) => Math.round(top / 8)).values()) {
    let edge = -Infinity;
    for (const entry of line.sort((one, other) => one.left - other.left)) {
      entry.left = Math.max(entry.left, edge);
      edge = entry.left + entry.width;
    }
    edge = width + 12;
    for (const entry of line.reverse()) {
      edge = Math.max(0, Math.min(entry.left, edge - entry.width));
      entry.tag.style.left = `${edge}px`;
    }
  }
}
