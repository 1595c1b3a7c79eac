import { withSpan } from "../text/passage.js";
import { PROPOSES } from "../workspace/names.js";
import { ticksToSend, typesSeen, typesToShow } from "../workspace/questionnaire.js";
import { Undoable, neighbour, nextAfter } from "../workspace/steps.js";
import { sharedEntries } from "./entries.js";

/**
 * Every worker's answers to one paper, and the reviewer's decisions on them.
 *
 * An entry is one answer, with all the workers who gave exactly that. Its `value` is
 * `{proposes}` for the checkbox, `{status, spans}` for a question, or null for a question that
 * only the reviewer's correction of the checkbox opens.
 */
export class Board extends Undoable {
  constructor(questionnaire, task) {
    super();
    const { annotations } = (this.task = task);
    this.types = typesToShow(questionnaire, annotations.flatMap(typesSeen));
    this.typeWording = questionnaire.type_wording;
    this.questions = new Map(questionnaire.questions.map((question) => [question.key, question]));
    this.all = [PROPOSES, ...this.questions.keys()].flatMap((key) => this.entriesFor(key));
    this.all.forEach((entry, id) => (entry.id = id));
    this.state = { decisions: new Map(), active: null, focus: 0 };
    this.goTo(this.undecided[0] ?? null);
  }

  entriesFor(key) {
    return sharedEntries(key, this.task.annotations);
  }

  /** Those that the ticks leave in view. The server deals with the answers behind an empty box. */
  get entries() {
    const ticks = this.all.filter(({ key }) => key === PROPOSES);
    const answered = new Set(this.all.filter(({ value }) => value).map(({ key }) => key));
    return this.all.filter((entry) => {
      const { when, retired } = this.questions.get(entry.key) ?? {};
      if (when && this.isUnticked(when, ticks)) return false;
      if (entry.value || entry.standing) return true;
      const opens = (other) =>
        !other.value?.proposes.includes(when) && this.valueOf(other)?.proposes.includes(when);
      return !retired && (answered.has(entry.key) ? entry.isConsensus : ticks.some(opens));
    });
  }

  isUnticked(type, ticks) {
    const changed = ticks.flatMap(({ id }) => this.state.decisions.get(id)?.value ?? []);
    return changed.length > 0 && !changed.some(({ proposes }) => proposes.includes(type));
  }

  get active() {
    return this.all[this.state.active] ?? null;
  }

  get undecided() {
    return this.entries.filter((entry) => this.isUndecided(entry));
  }

  get focusedSpan() {
    return this.active && this.valueOf(this.active)?.spans?.[this.state.focus];
  }

  decisionOn(entry) {
    return this.state.decisions.get(entry.id) ?? entry.standing;
  }

  valueOf(entry) {
    return this.decisionOn(entry)?.value ?? entry.value;
  }

  isUndecided(entry) {
    return !entry.own && !this.decisionOn(entry);
  }

  /** Goes to the entry that an edit would change. */
  startEditing() {}

  goTo(entry, focus = 0) {
    Object.assign(this.state, { active: entry?.id ?? null, focus });
  }

  step(direction) {
    const entry = neighbour(this.entries, this.active, direction);
    if (entry || !this.undecided.length) this.goTo(entry);
  }

  focusNextSpan() {
    if (!this.focusedSpan) return;
    this.state.focus = (this.state.focus + 1) % this.valueOf(this.active).spans.length;
  }

  moveOn() {
    this.goTo(nextAfter(this.entries, this.active, (entry) => this.isUndecided(entry)));
  }

  /** Accepts the answer as it stands, which keeps a correction, and moves on. */
  accept() {
    if (this.decisionOn(this.active)?.verdict === "corrected") return this.moveOn();
    if (!this.active.value) return "Highlight the answer, or choose “No answer” (N).";
    this.decide("accepted");
  }

  decide(verdict, reason) {
    this.change(({ decisions }) => {
      decisions.set(this.active.id, { verdict, reason });
      this.moveOn();
    });
  }

  acceptUnflagged() {
    this.change(({ decisions }) => {
      for (const entry of this.undecided) {
        if (entry.value && !entry.flags.length) decisions.set(entry.id, { verdict: "accepted" });
      }
      this.goTo(this.undecided[0] ?? null);
    });
  }

  #correct(value, focus = 0) {
    this.change((state) => {
      state.decisions.set(state.active, { verdict: "corrected", value });
      state.focus = focus;
    });
  }

  #correctSpans(spans, focused) {
    const status = spans.length ? "answered" : "no_answer";
    this.#correct({ status, spans }, Math.max(0, spans.indexOf(focused)));
  }

  get #spans() {
    return this.valueOf(this.active)?.spans ?? [];
  }

  mark(span) {
    if (this.active.key === PROPOSES) return "Choose the answer that this should correct first.";
    const limit = this.questions.get(this.active.key).max_spans;
    const spans = withSpan(this.#spans, span, limit);
    if (spans.length > limit) return `This question takes at most ${limit} spans.`;
    this.#correctSpans(spans, span);
  }

  resize(span) {
    this.#correctSpans(this.#spans.with(this.state.focus, span), span);
  }

  remove(index = this.state.focus) {
    if (this.#spans.length) this.#correctSpans(this.#spans.toSpliced(index, 1));
  }

  setStatus(status) {
    if (this.active.key !== PROPOSES) this.#correct({ status, spans: [] });
  }

  toggleTick(type) {
    if (this.active.key !== PROPOSES) return;
    const before = this.valueOf(this.active)?.proposes ?? [];
    this.#correct({ proposes: this.types.filter((t) => before.includes(t) !== (t === type)) });
  }

  toVerdicts() {
    return this.entries.flatMap((entry) => {
      const { verdict, reason, value } = this.state.decisions.get(entry.id) ?? {};
      if (!verdict) return [];
      const question = entry.key;
      const correction = value?.spans
        ? { answers: [{ question, ...value }] }
        : value && ticksToSend(this.types, value.proposes);
      return entry.authors.map(({ id }) => ({
        annotation: id,
        question,
        verdict,
        reason,
        correction,
      }));
    });
  }
}
