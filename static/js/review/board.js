import { bare, withSpan } from "../text/passage.js";
import { PROPOSES, typeName } from "../workspace/names.js";
import { ticksToSend, typesSeen, typesToShow } from "../workspace/questionnaire.js";
import { Undoable, neighbour, nextAfter } from "../workspace/steps.js";

/**
 * Every worker's answers to one paper, and the reviewer's decisions on them.
 *
 * An entry is one answer, with all the workers who gave exactly that. Its `value` is
 * `{proposes}` for the checkbox, `{status, spans}` for a question, or null for a question that
 * only the reviewer's correction of the checkbox opens.
 */
export class Board extends Undoable {
  constructor(questionnaire, annotations) {
    super();
    this.types = typesToShow(questionnaire, annotations.flatMap(typesSeen));
    this.typeWording = questionnaire.type_wording;
    this.questions = new Map(questionnaire.questions.map((question) => [question.key, question]));
    this.all = [PROPOSES, ...this.questions.keys()].flatMap((key) => entriesFor(key, annotations));
    this.all.forEach((entry, id) => (entry.id = id));
    this.state = { decisions: new Map(), active: null, focus: 0 };
    this.goTo(this.undecided[0] ?? null);
  }

  get entries() {
    return this.all.filter((entry) => entry.value || this.#isOpenedByCorrection(entry));
  }

  get active() {
    return this.all[this.state.active] ?? null;
  }

  get undecided() {
    return this.entries.filter((entry) => this.#isUndecided(entry));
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

  #isUndecided(entry) {
    return !entry.own && !this.decisionOn(entry);
  }

  #isOpenedByCorrection(entry) {
    const { when, retired } = this.questions.get(entry.key);
    const isAnswered = this.all.some((other) => other.key === entry.key && other.value);
    const ticks = this.all.filter((other) => other.key === PROPOSES);
    const opens = (other) =>
      !other.value.proposes.includes(when) && this.valueOf(other).proposes.includes(when);
    return Boolean(entry.standing) || (!isAnswered && !retired && ticks.some(opens));
  }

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

  #moveOn() {
    this.goTo(nextAfter(this.entries, this.active, (entry) => this.#isUndecided(entry)));
  }

  /** Accepts the answer as it stands, which keeps a correction, and moves on. */
  accept() {
    if (this.decisionOn(this.active)?.verdict === "corrected") return this.#moveOn();
    if (!this.active.value) return "Highlight the answer, or choose “No answer” (N).";
    this.decide("accepted");
  }

  decide(verdict, reason) {
    this.change(({ decisions }) => {
      decisions.set(this.active.id, { verdict, reason });
      this.#moveOn();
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

  /** Unticking a type rejects the answers that depended on it, and ticking it again undoes that. */
  toggleTick(type) {
    if (this.active.key !== PROPOSES) return;
    const before = this.valueOf(this.active).proposes;
    this.#correct({ proposes: this.types.filter((t) => before.includes(t) !== (t === type)) });
    const reason = `The paper proposes no ${typeName(this, type)}`;
    for (const entry of this.entries) {
      if (this.questions.get(entry.key)?.when !== type) continue;
      const { decisions } = this.state;
      if (!before.includes(type)) {
        if (decisions.get(entry.id)?.reason === reason) decisions.delete(entry.id);
      } else if (!entry.own) decisions.set(entry.id, { verdict: "rejected", reason });
    }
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

function valueIn(labels, key) {
  if (key === PROPOSES) {
    return labels.proposes.length || labels.not_proposed ? { proposes: labels.proposes } : null;
  }
  const answer = labels.answers.find(({ question }) => question === key);
  return answer ? { status: answer.status, spans: answer.spans.map(bare) } : null;
}

function entriesFor(key, annotations) {
  const entries = new Map();
  const judgeable = annotations.find(({ own }) => !own);
  for (const annotation of annotations) {
    const { own, imported } = annotation;
    const value = valueIn(annotation, key);
    const given = annotation.verdicts?.findLast(({ question }) => question === key);
    // One annotation stands by to carry the reviewer's answer to a question that nobody had.
    if (!value && !given && (key === PROPOSES || annotation !== judgeable)) continue;
    const standing = given && {
      ...given,
      value: given.correction && valueIn(given.correction, key),
    };
    const likeness = JSON.stringify([value, own, imported, standing?.verdict, standing?.value]);
    if (!entries.has(likeness)) {
      entries.set(likeness, { key, value, own, imported, standing, authors: [], flags: [] });
    }
    const entry = entries.get(likeness);
    entry.authors.push(annotation);
    entry.flags = [...new Set([...entry.flags, ...(annotation.flags[key] ?? [])])];
  }
  return [...entries.values()];
}
