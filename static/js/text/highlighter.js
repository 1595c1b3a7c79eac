import { Canvas } from "./canvas.js";

const SCROLL_MS = 30;

/**
 * Turns drags, taps and arrow keys into whole-word spans.
 *
 * `on.select(span)` gets a new span, `on.resize(span)` the focused mark's new extent,
 * `on.pick(mark)` a mark whose tag was pressed, and `on.say(text)` what a screen reader needs.
 */
export class Highlighter extends Canvas {
  constructor(root, on) {
    super(root);
    this.on = on;
    root.addEventListener("pointerdown", (event) => this.#press(event));
    root.addEventListener("pointermove", (event) => this.#move(event));
    root.addEventListener("pointerup", (event) => this.#release(event));
    // The browser took the touch for a scroll.
    root.addEventListener("pointercancel", () => this.cancelGesture());
    document.addEventListener(
      "pointerdown",
      ({ target }) => {
        if (this.passage && this.tapped !== null && !root.contains(target)) this.clearSelection();
      },
      { capture: true },
    );
  }

  load(passage) {
    super.load(passage);
    this.cursor = 0;
    this.cursorShown = false;
    this.anchor = null; // The fixed end of a selection; the cursor is the other.
    this.tapped = null; // The first word of a span that is being made by two taps.
    this.gesture = null;
    this.answers = [];
  }

  /** `colour` is that of the next span, or null where none can be made. */
  show(answers, colour) {
    this.answers = answers;
    if (this.gesture?.edge) this.gesture = null; // The mark in hand may be gone.
    this.colour = colour;
    this.root.classList.toggle("can-mark", Boolean(colour));
    this.#refresh();
  }

  get selection() {
    if (this.anchor === null) return null;
    if (this.cursorShown) return this.passage.between(this.anchor, this.cursor);
    return this.passage.tidyBetween(this.anchor, this.cursor);
  }

  clearSelection() {
    this.anchor = this.tapped = null;
    this.#refresh();
  }

  commitSelection() {
    const span = this.selection;
    if (!span) return false;
    this.clearSelection();
    this.on.select(span);
    return true;
  }

  /** A lone tap may have been meant only to focus the window, so Enter does not take it. */
  commitKeyedSelection() {
    if (this.tapped !== null) this.clearSelection();
    return this.commitSelection();
  }

  /** With `extend`, the first press takes the word under the cursor, as in a text editor. */
  stepByWord(step, extend) {
    const staysPut = this.anchor === null && (extend || !this.cursorShown);
    this.#moveCursor(staysPut ? this.cursor : this.cursor + step, extend);
  }

  stepBySentence(step, extend) {
    const { sentences } = this.passage;
    const stops =
      extend && step > 0 ? sentences.map((w) => this.passage.sentenceAround(w)[1]) : sentences;
    const target =
      step > 0
        ? stops.find((word) => word > this.cursor)
        : stops.findLast((word) => word < this.cursor);
    this.#moveCursor(target ?? this.cursor, extend);
  }

  selectSentence() {
    const [first, last] = this.passage.sentenceAround(this.cursor);
    this.anchor = first;
    this.#moveCursor(last, true);
  }

  #moveCursor(word, extend) {
    this.anchor = extend ? (this.anchor ?? this.cursor) : null;
    this.cursor = this.passage.clamp(word);
    this.cursorShown = true;
    this.tapped = null;
    this.#refresh();
    this.reveal(".cursor");
    this.on.say(this.passage.quote(this.selection ?? this.passage.words[this.cursor]));
  }

  #press(event) {
    if (event.button !== 0 || !event.isPrimary) return;
    const { mark, edge } = event.target.dataset;
    const tagged = this.tapped === null && this.marks[mark];
    if (!this.colour) return tagged && this.on.pick(tagged);
    const wordAt = this.wordFinder();
    // A handle sits between two words, and on its own line, wherever it was gripped.
    const grip = edge ? gripOffset(event, edge) : { x: 0, y: 0 };
    const locate = ({ clientX, clientY }) =>
      wordAt({ clientX: clientX + grip.x, clientY: clientY + grip.y });
    this.gesture = { locate, edge, tagged, first: locate(event), moved: false, from: event };
    this.cursorShown = false;
    this.root.setPointerCapture(event.pointerId);
  }

  #move(event) {
    const { gesture } = this;
    if (!gesture) {
      if (this.tapped === null || event.pointerType !== "mouse") return;
      this.cursor = this.locateHover(event);
      return this.#refresh();
    }
    const { clientX, clientY } = gesture.from;
    gesture.moved ||= Math.hypot(event.clientX - clientX, event.clientY - clientY) > 6;
    if (!gesture.moved) return;
    gesture.at = event;
    gesture.scrolling ??= setInterval(() => this.#scrollAlong(gesture), SCROLL_MS);
    this.#follow(gesture);
  }

  /** Scrolls while a drag is held above or below the visible text. */
  #scrollAlong(gesture) {
    if (gesture !== this.gesture) return clearInterval(gesture.scrolling);
    const { top, bottom } = this.root.parentElement.getBoundingClientRect();
    const y = gesture.at.clientY;
    const beyond = y - Math.max(top + 10, Math.min(y, bottom - 10));
    if (!beyond) return;
    this.root.parentElement.scrollBy(0, Math.sign(beyond) * 6 + beyond / 4);
    this.#follow(gesture);
  }

  #follow(gesture) {
    const word = gesture.locate(gesture.at);
    if (gesture.edge) {
      const focused = this.answers.find((mark) => mark.focused);
      gesture.resized = this.passage.withEdgeOn(focused, gesture.edge, word);
    } else [this.anchor, this.cursor] = [gesture.first, word];
    this.#refresh();
  }

  #release(event) {
    const { gesture } = this;
    if (!gesture) return;
    this.gesture = null;
    if (gesture.resized) return this.on.resize(gesture.resized);
    if (gesture.moved) return this.commitSelection();
    if (gesture.tagged) return this.on.pick(gesture.tagged);
    if (gesture.edge && this.tapped === null) return;
    this.cursor = gesture.locate(event);
    if (this.tapped !== null) return this.commitSelection();
    this.anchor = this.tapped = this.cursor;
    this.locateHover = gesture.locate;
    this.#refresh();
  }

  cancelGesture() {
    this.gesture = null;
    this.anchor = this.tapped;
    this.cursor = this.tapped ?? this.cursor;
    this.#refresh();
  }

  #refresh() {
    const resized = this.gesture?.resized;
    const marks = this.answers.map((mark) =>
      mark.focused ? { ...mark, ...resized, focused: this.anchor === null } : mark,
    );
    if (this.selection) {
      const label = this.tapped === null ? "" : "now the last word";
      marks.push({ ...this.selection, kind: "selection", colour: this.colour, label });
    }
    if (this.cursorShown) marks.push({ ...this.passage.words[this.cursor], kind: "cursor" });
    this.paint(marks);
  }
}

function gripOffset(event, edge) {
  const { left, right, top, bottom } = event.target.getBoundingClientRect();
  const inward = edge === "start" ? 4 : -4;
  return { x: (left + right) / 2 - event.clientX + inward, y: (top + bottom) / 2 - event.clientY };
}
