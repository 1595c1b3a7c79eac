import { bare, sameSpan, withSpan } from "../text/passage.js";
import { PROPOSES } from "../workspace/names.js";
import { ticksToSend, typesSeen, typesToShow } from "../workspace/questionnaire.js";
import { Undoable, neighbour, nextAfter } from "../workspace/steps.js";
import { FORECAST } from "./forecast.js";
import { candidates, filledIn, variants } from "./offers.js";

/** The keys that a draft or a submission has confirmed answers to. */
const confirmedIn = (labels) =>
  (labels?.answers ?? [])
    .map(({ question }) => question)
    .filter((key) => !labels.unconfirmed?.includes(key));

/**
 * A worker's answers to one paper, and where they are in it.
 *
 * A span with `suggested` came from the model and is not yet confirmed. `active` is the key of
 * the step in hand, or null when all are done; `focus` is the span that edge keys act on.
 * `returned` holds the steps that a reviewer sent back and that the worker has yet to look at.
 * `trial` remembers an answer as it was before the next best spans were tried on it.
 * `forecast` is the worker's own answer to “Would this be accepted?”, never the model's.
 *
 * Drafts and suggestions may be older than the questionnaire. What has been deleted is dropped,
 * and what has been retired stays only where this worker has answered it.
 */
export class Sheet extends Undoable {
  constructor(questionnaire, draft, { submitted, suggestions, editable, forecast }, returned) {
    super();
    const saved = draft ?? submitted;
    const answered = [...confirmedIn(draft), ...confirmedIn(submitted)];
    const ticked = draft && !draft.unconfirmed.includes(PROPOSES) ? draft.proposes : [];
    const isShown = ({ key, retired }) => answered.includes(key) || (editable && !retired);
    this.types = typesToShow(questionnaire, [...ticked, ...typesSeen(submitted)]).filter(
      (type) => editable || typesSeen(submitted).includes(type),
    );
    this.typeWording = questionnaire.type_wording;
    this.questions = new Map(questionnaire.questions.filter(isShown).map((q) => [q.key, q]));
    this.#takeOffers(suggestions);
    this.state = { proposes: [], ticksConfirmed: false, answers: new Map(), focus: null };
    this.state.returned = new Set(
      returned.filter((key) => saved.unconfirmed?.includes(key) ?? true),
    );
    this.state.forecast = (draft ? draft.forecast : submitted?.forecast?.answer) ?? null;
    this.forecast = editable || this.state.forecast ? forecast : null;
    if (saved) this.#restore(saved);
    else if (suggestions) this.prefill(suggestions);
    this.goTo(this.unfinished[0] ?? null);
  }

  #takeOffers(suggestions) {
    const offers = suggestions?.answers.filter(({ question }) => this.questions.has(question));
    this.offers = new Map(offers?.map((offer) => [offer.question, offer]));
  }

  #restore(saved) {
    const { proposes, answers, unconfirmed = [] } = saved;
    const sawEveryBox = this.types.every((type) => typesSeen(saved).includes(type));
    this.state.proposes = this.types.filter((type) => proposes.includes(type));
    this.state.ticksConfirmed = sawEveryBox && !unconfirmed.includes(PROPOSES);
    for (const { question, status, spans } of answers) {
      if (!this.questions.has(question)) continue;
      const offered = this.offers.has(question) ? candidates(this.offers.get(question)) : [];
      const isOpen = (span) =>
        unconfirmed.includes(question) && offered.some((other) => sameSpan(other, span));
      const restored = spans.map((span) => ({ ...bare(span), suggested: isOpen(span) }));
      this.state.answers.set(question, { status, spans: restored });
    }
  }

  /** Fills in only what the worker has not touched. */
  prefill(suggestions) {
    const { state } = this;
    this.#takeOffers(suggestions);
    if (!state.ticksConfirmed) {
      state.proposes = this.types.filter((type) => suggestions.proposes.includes(type));
    }
    for (const [key, offer] of this.offers) {
      const spans = filledIn(offer, this.limitOf(key));
      if (!spans.length || state.answers.has(key)) continue;
      state.answers.set(key, { status: "answered", spans });
    }
  }

  get asked() {
    const isAsked = ({ when }) => !when || this.state.proposes.includes(when);
    return [...this.questions.values()].filter(isAsked).map(({ key }) => key);
  }

  get steps() {
    return [this.types.length && PROPOSES, ...this.asked, this.forecast && FORECAST].filter(
      Boolean,
    );
  }

  get unfinished() {
    return this.steps.filter((key) => this.progressOf(key) !== "done");
  }

  /** The question that a new span answers. From the checkbox, it is the first one still open. */
  get target() {
    const { active } = this.state;
    const keys = active === PROPOSES ? this.unfinished : [active];
    return keys.find((key) => this.questions.has(key)) ?? null;
  }

  /** A question whose limit was lowered after it had been given more spans. */
  get overfull() {
    return this.asked.find((key) => this.spansOf(key).length > this.limitOf(key));
  }

  get focusedSpan() {
    const { focus } = this.state;
    return focus && this.spansOf(focus.key)[focus.index];
  }

  spansOf(key) {
    return this.state.answers.get(key)?.spans ?? [];
  }

  limitOf(key) {
    return this.questions.get(key).max_spans;
  }

  /** The run of next best spans that the active answer is in, if nothing else has changed it. */
  get trial() {
    const { trial, active, answers } = this.state;
    const goesOn = trial?.key === active && trial.result === JSON.stringify(answers.get(active));
    return goesOn ? trial : null;
  }

  progressOf(key) {
    const { ticksConfirmed, proposes, answers, returned, forecast } = this.state;
    if (returned.has(key)) return "returned";
    if (key === FORECAST)
      return forecast ? "done" : this.forecast.suggestion ? "suggested" : "blank";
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
    if (key === FORECAST) {
      const answer = this.state.forecast ?? this.forecast.suggestion?.answer;
      return answer ? this.setForecast(answer) : "Choose Yes (Y), No (N) or Pass (X).";
    }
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

  setForecast(answer) {
    if (answer === this.state.forecast) return this.#moveOn(FORECAST);
    this.change((state) => {
      state.forecast = answer;
      this.#moveOn(FORECAST);
    });
  }

  mark(span) {
    const key = this.target;
    if (key === null) return "Choose the question that this should answer first.";
    const limit = this.limitOf(key);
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

  /** Tries the model's next span in place of the last one tried, and after them all, none. */
  tryNextBest(direction) {
    const key = this.state.active;
    if (!this.questions.has(key)) return "Choose a question first.";
    if (!this.offers.has(key)) return "There are no suggestions for this question.";
    const { before, place } = this.trial ?? { before: this.state.answers.get(key), place: 0 };
    const choices = variants(this.offers.get(key), before?.spans ?? [], this.limitOf(key));
    if (!choices.length) return "The model has no other span that fits this answer.";
    const next = (place + direction + choices.length + 1) % (choices.length + 1);
    const { span, spans } = choices[next - 1] ?? {};
    this.change((state) => {
      // Copies, since accepting a span or moving its edge changes the answer in place.
      const answer = structuredClone(span ? { status: "answered", spans } : before);
      if (answer) state.answers.set(key, answer);
      else state.answers.delete(key);
      const result = JSON.stringify(answer);
      state.trial = { key, before, span, result, place: next, of: choices.length };
      this.goTo(key, span ? spans.indexOf(span) : 0);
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
    if (key === FORECAST && this.state.forecast) {
      return this.change((state) => (state.forecast = null));
    }
    if (!this.state.answers.has(key)) return;
    this.change(({ answers, returned }) => {
      returned.delete(key);
      this.spansOf(key).splice(index, 1);
      if (!this.spansOf(key).length) answers.delete(key);
      this.goTo(key, Math.max(0, index - 1));
    });
  }

  /** On the forecast, the keys of the two statuses stand for No and Pass. */
  setStatus(status) {
    const key = this.state.active;
    if (key === FORECAST) return this.setForecast(status === "no_answer" ? "reject" : "pass");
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
    const { proposes, forecast } = this.state;
    return { ...ticksToSend(this.types, proposes), answers, ...(forecast && { forecast }) };
  }
}
