import { bare, sameSpan, withSpan } from "../text/passage.js";
import { PROPOSES } from "../workspace/names.js";
import { Undoable, neighbour, nextAfter } from "../workspace/steps.js";

/**
 * A worker's answers to one paper, and where they are in it.
 *
 * A span with `suggested` came from the model and is not yet confirmed. `active` is the key of
 * the step in hand, or null when all are done; `focus` is the span that edge keys act on.
 * `returned` holds the steps that a reviewer sent back and that the worker has yet to look at.
 */
export class Sheet extends Undoable {
  constructor(questionnaire, saved, suggestions, returned) {
    super();
    this.types = questionnaire.proposal_types;
    this.questions = new Map(questionnaire.questions.map((question) => [question.key, question]));
    this.state = { proposes: [], ticksConfirmed: false, answers: new Map(), focus: null };
    this.state.returned = new Set(
      returned.filter((key) => saved.unconfirmed?.includes(key) ?? true),
    );
    if (saved) this.#restore(saved, suggestions);
    else if (suggestions) this.prefill(suggestions);
    this.goTo(this.unfinished[0] ?? null);
  }

  #restore({ proposes, answers, unconfirmed = [] }, suggestions) {
    this.state.proposes = proposes;
    this.state.ticksConfirmed = !unconfirmed.includes(PROPOSES);
    for (const { question, status, spans } of answers) {
      const offered = suggestions?.answers.find((answer) => answer.question === question);
      const isOpen = (span) =>
        unconfirmed.includes(question) && Boolean(offered?.spans.some((s) => sameSpan(s, span)));
      const restored = spans.map((span) => ({ ...bare(span), suggested: isOpen(span) }));
      this.state.answers.set(question, { status, spans: restored });
    }
  }

  /** Fills in only what the worker has not touched. */
  prefill({ proposes, answers }) {
    if (!this.state.ticksConfirmed) this.state.proposes = proposes;
    for (const { question, status, spans } of answers) {
      if (this.state.answers.has(question)) continue;
      const offered = spans.map((span) => ({ ...bare(span), suggested: true }));
      offered.sort((one, other) => one.start - other.start);
      this.state.answers.set(question, { status, spans: offered });
    }
  }

  get asked() {
    const isAsked = ({ when }) => !when || this.state.proposes.includes(when);
    return [...this.questions.values()].filter(isAsked).map(({ key }) => key);
  }

  get steps() {
    return this.types.length ? [PROPOSES, ...this.asked] : this.asked;
  }

  get unfinished() {
    return this.steps.filter((key) => this.progressOf(key) !== "done");
  }

  /** The question that a new span answers. From the checkbox, it is the first one still open. */
  get target() {
    const { active } = this.state;
    return active === PROPOSES ? (this.unfinished.find((key) => key !== PROPOSES) ?? null) : active;
  }

  get focusedSpan() {
    const { focus } = this.state;
    return focus && this.spansOf(focus.key)[focus.index];
  }

  spansOf(key) {
    return this.state.answers.get(key)?.spans ?? [];
  }

  progressOf(key) {
    const { ticksConfirmed, proposes, answers, returned } = this.state;
    if (returned.has(key)) return "returned";
    if (key === PROPOSES) return ticksConfirmed ? "done" : proposes.length ? "suggested" : "blank";
    if (!answers.has(key)) return "blank";
    return this.spansOf(key).some((span) => span.suggested) ? "suggested" : "done";
  }

  goTo(key, index = 0) {
    this.state.active = key;
    this.state.focus = this.spansOf(key).length ? { key, index } : null;
  }

  step(direction) {
    const key = neighbour(this.steps, this.state.active, direction);
    if (key !== null || !this.unfinished.length) this.goTo(key);
  }

  focusNextSpan() {
    const { focus } = this.state;
    if (focus) focus.index = (focus.index + 1) % this.spansOf(focus.key).length;
  }

  #moveOn(from) {
    this.state.returned.delete(from);
    this.goTo(nextAfter(this.steps, from, (key) => this.progressOf(key) !== "done"));
  }

  /** Accepts what the active step holds. Gives a complaint if it holds nothing. */
  confirm() {
    const key = this.state.active;
    if (key !== PROPOSES && this.progressOf(key) === "blank") {
      return "Highlight the answer, or choose “No answer” (N).";
    }
    if (this.progressOf(key) === "done") return this.#moveOn(key);
    this.change((state) => {
      if (key === PROPOSES) state.ticksConfirmed = true;
      for (const span of this.spansOf(key)) span.suggested = false;
      this.#moveOn(key);
    });
  }

  toggleTick(type) {
    this.change((state) => {
      state.proposes = this.types.filter((t) => state.proposes.includes(t) !== (t === type));
      state.ticksConfirmed = true;
      state.returned.delete(PROPOSES);
      this.goTo(PROPOSES);
    });
  }

  mark(span) {
    const key = this.target;
    if (key === null) return "Choose the question that this should answer first.";
    const limit = this.questions.get(key).max_spans;
    const spans = withSpan(this.spansOf(key), span, limit);
    if (spans.length > limit) return `This question takes at most ${limit} spans.`;
    this.change((state) => {
      state.answers.set(key, { status: "answered", spans });
      const focus = { key, index: spans.indexOf(span) };
      if (limit > 1) return this.goTo(key, focus.index);
      this.#moveOn(key);
      state.focus ??= focus; // Its edges can still be put right.
    });
  }

  resize(span) {
    this.change(({ focus, answers, returned }) => {
      returned.delete(focus.key);
      const spans = this.spansOf(focus.key);
      spans[focus.index] = span;
      answers.get(focus.key).spans = spans.filter((s) => s === span || !sameSpan(s, span));
      focus.index = this.spansOf(focus.key).indexOf(span);
    });
  }

  /** Removes one span of the active question, or its "no answer". */
  remove(index = this.state.focus?.index ?? 0) {
    const key = this.state.active;
    if (key === PROPOSES && this.progressOf(key) === "suggested") {
      return this.change((state) => (state.proposes = []));
    }
    if (!this.state.answers.has(key)) return;
    this.change(({ answers, returned }) => {
      returned.delete(key);
      this.spansOf(key).splice(index, 1);
      if (!this.spansOf(key).length) answers.delete(key);
      this.goTo(key, Math.max(0, index - 1));
    });
  }

  setStatus(status) {
    const key = this.state.active;
    if (!this.questions.has(key)) return;
    this.change(({ answers }) => {
      answers.set(key, { status, spans: [] });
      this.#moveOn(key);
    });
  }

  /** Keeps the answers behind an empty box, in case it is ticked again. */
  toDraft() {
    const keys = [...this.state.answers.keys()];
    const unconfirmed = [PROPOSES, ...keys].filter((key) => this.progressOf(key) !== "done");
    return { ...this.#labels(keys), unconfirmed };
  }

  toSubmission() {
    return this.#labels(this.asked);
  }

  #labels(keys) {
    const answers = keys.map((question) => {
      const { status, spans } = this.state.answers.get(question);
      return { question, status, spans: spans.map(bare) };
    });
    return { proposes: this.state.proposes, answers };
  }
}
