// Draws the checkbox and the questions.
import { classes, el } from "../dom.js";
import { PROPOSES, STATUS_NAMES, VERDICT_NAMES, typeNames } from "../workspace/names.js";
import { keyButton, quoteRow, tickBoxes } from "../workspace/widgets.js";
import { FORECAST, drawForecast, stepText } from "./forecast.js";
import { drawExpected } from "./practice.js";

const PROGRESS_NAMES = {
  done: "done",
  suggested: "suggested, not confirmed",
  returned: "sent back",
  blank: "to do",
};
const CONFIRM_LABELS = { done: "Next", suggested: "Accept", returned: "Keep it" };

/** `view` has the sheet, the passage, the colours, the verdicts, any feedback, and `editable`. */
export function drawSteps(view, actions) {
  return view.sheet.steps.map((key, index) => drawStep(key, index + 1, view, actions));
}

function drawStep(key, number, view, actions) {
  const { sheet, colours, verdicts, feedback, editable } = view;
  const progress = sheet.progressOf(key);
  const isActive = key === sheet.state.active;
  const badge = progress === "done" ? "✓" : String(number);
  const heading = el(
    "button",
    { type: "button", class: "step-head", onclick: () => actions.goTo(key) },
    el("span", { class: "step-badge", "aria-hidden": "true" }, badge),
    el("span", { class: "step-question" }, stepText(sheet, key)),
    el("span", { class: "unseen" }, ` (${PROGRESS_NAMES[progress]})`),
    sheet.questions.get(key)?.retired && el("span", { class: "chip" }, "Retired"),
    progress === "suggested" &&
      el("span", { class: "chip-suggested", "aria-hidden": "true" }, "Suggested"),
  );
  const body = drawBody(key, isActive, view, actions);
  return el(
    "li",
    {
      class: classes("step", progress, colours.get(key)),
      "data-key": key,
      "aria-current": isActive && "step",
      onclick: ({ target }) => !isActive && !target.closest("button, label") && actions.goTo(key),
    },
    heading,
    el(
      "div",
      { class: "step-body" },
      body,
      verdicts.has(key) && drawVerdict(verdicts.get(key), sheet),
      feedback && drawExpected(key, feedback, sheet),
      isActive && editable && key !== FORECAST && drawControls(key, progress, view, actions),
    ),
  );
}

function drawBody(key, isActive, view, actions) {
  if (key === FORECAST) return drawForecast(view.sheet, isActive && view.editable, actions);
  return key === PROPOSES ? drawTicks(view, actions) : drawAnswer(key, isActive, view, actions);
}

function drawTicks({ sheet, editable }, actions) {
  const toggle = (type) => actions.toggleTick(sheet.types.indexOf(type));
  return tickBoxes(sheet, sheet.state.proposes, editable && toggle);
}

function drawAnswer(key, isActive, { sheet, passage, editable }, actions) {
  const answer = sheet.state.answers.get(key);
  if (!answer) return null;
  if (!answer.spans.length) return el("div", { class: "no-span" }, STATUS_NAMES[answer.status]);
  const remover = (index) => isActive && editable && (() => actions.removeSpan(index));
  return answer.spans.map((span, index) => quoteRow(passage.quote(span), remover(index)));
}

function drawVerdict({ verdict, reviewer, reason, correction }, sheet) {
  const answer = correction?.answers[0];
  const quoted = answer?.spans.map(({ text }) => `“${text}”`).join(", ");
  const corrected = answer
    ? quoted || STATUS_NAMES[answer.status]
    : correction && typeNames(sheet, correction.proposes);
  const detail = [corrected, reason].filter(Boolean).join(". ");
  const heading = el("strong", {}, `${VERDICT_NAMES[verdict]} by ${reviewer}`);
  return el("p", { class: `verdict ${verdict}` }, heading, detail && `: ${detail}`);
}

function drawControls(key, progress, { sheet }, actions) {
  const confirm = (label) => keyButton(label, "Enter", actions.confirm, { class: "primary" });
  if (key === PROPOSES) {
    const label = sheet.state.proposes.length ? "Continue" : "None of these";
    return [
      el("p", { class: "guideline" }, "Tick all that the authors present as new."),
      el("div", { class: "controls" }, confirm(progress === "suggested" ? "Accept" : label)),
    ];
  }
  const { guideline, example, max_spans: limit } = sheet.questions.get(key);
  const several = limit > 1 && " You can mark several.";
  const parts = example
    .split(/\[([^[\]]*)\]/)
    .map((part, i) => (i % 2 ? el("mark", {}, part) : part));
  return [
    el(
      "div",
      { class: "controls" },
      progress !== "blank" && confirm(CONFIRM_LABELS[progress]),
      keyButton("No answer", "N", () => actions.setStatus("no_answer")),
      keyButton("Nonsensical", "X", () => actions.setStatus("nonsensical")),
    ),
    (guideline || several) && el("p", { class: "guideline" }, guideline, several),
    example && el("p", { class: "example" }, el("span", {}, "Example "), parts),
  ];
}
