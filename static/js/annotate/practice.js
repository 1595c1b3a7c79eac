// The tutorial and the qualification test: where the worker is, and the feedback on a paper.
import { el } from "../dom.js";
import { shortName } from "../palette.js";
import { bare } from "../text/passage.js";
import { PROPOSES, STATUS_NAMES, typeNames } from "../workspace/names.js";

const NAMES = { tutorial: "Tutorial", qualification: "Qualification test" };
const PURPOSES = {
  tutorial: "Answer it, and you will see the expected answers.",
  qualification: "You must pass to go on, and cannot change what you submit.",
};

const percent = (share) => `${Math.round(100 * share)}%`;

export const practiceName = ({ kind, number, of }) => `${NAMES[kind]}, paper ${number} of ${of}`;

export function drawBanner({ practice, feedback, submitted }) {
  const heading = el("b", {}, `${practiceName(practice)}. `);
  if (!feedback) return [el("p", {}, heading, !submitted && PURPOSES[practice.kind])];
  const score =
    feedback.score !== null &&
    `Your highlights overlap the expected ones, dashed in green, by ${percent(feedback.score)}.`;
  const note = feedback.note && el("p", { class: "manager-note" }, feedback.note);
  return [el("p", {}, heading, score), note].filter(Boolean);
}

export function expectedMarks(feedback, active) {
  return (feedback?.expected.answers ?? []).flatMap(({ question, spans }) =>
    spans.map((span) => ({
      ...bare(span),
      key: question,
      kind: "expected",
      label: `expected ${shortName(question)}`,
      active: question === active,
    })),
  );
}

export function drawExpected(key, { expected, scores }, sheet) {
  const answer = expected.answers.find(({ question }) => question === key);
  const knowsTicks = key === PROPOSES && (expected.proposes.length || expected.not_proposed);
  if (!answer && !knowsTicks && !Object.hasOwn(scores, key)) return null;
  const quotes = answer?.spans.map(({ text }) => el("div", { class: "quote" }, el("q", {}, text)));
  const words = knowsTicks
    ? typeNames(sheet, expected.proposes) || "None of these"
    : STATUS_NAMES[answer?.status ?? "no_answer"];
  const overlap = Object.hasOwn(scores, key) && ` · ${percent(scores[key])} overlap`;
  const heading = el("strong", {}, "Expected", overlap);
  return el("div", { class: "expected" }, heading, quotes?.length ? quotes : el("div", {}, words));
}
