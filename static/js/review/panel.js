// Draws each question with the answers that workers gave to it.
import { classes, el } from "../dom.js";
import {
  PROPOSES,
  STATUS_NAMES,
  VERDICT_NAMES,
  questionText,
  typeNames,
} from "../workspace/names.js";
import { keyButton, quoteRow, tickBoxes } from "../workspace/widgets.js";

export const authorNames = ({ authors, value }) =>
  value ? authors.map(({ worker }) => worker || "imported").join(", ") : "Not asked of any worker";

export function drawQuestions(view, actions) {
  const groups = Map.groupBy(view.board.entries, ({ key }) => key);
  return [...groups].map(([key, entries]) =>
    el(
      "li",
      { class: classes("question", view.colours.get(key)), "data-key": key },
      el("h2", {}, questionText(view.board, key)),
      entries.map((entry) => drawEntry(entry, view, actions)),
    ),
  );
}

function drawEntry(entry, view, actions) {
  const isActive = entry === view.board.active;
  const decision = view.board.decisionOn(entry);
  const heading = el(
    "button",
    { type: "button", class: "step-head", onclick: () => actions.goTo(entry) },
    el("span", { class: "authors" }, authorNames(entry)),
    entry.flags.map((flag) => el("span", { class: "chip warn" }, `⚑ ${flag}`)),
    entry.own && el("span", { class: "chip" }, "Yours: for another reviewer"),
    decision && el("span", { class: `chip ${decision.verdict}` }, VERDICT_NAMES[decision.verdict]),
  );
  return el(
    "div",
    {
      class: classes("step", "entry", decision?.verdict),
      "aria-current": isActive && "step",
      onclick: ({ target }) => !isActive && !target.closest("button") && actions.goTo(entry),
    },
    heading,
    el(
      "div",
      { class: "step-body" },
      drawValue(entry, isActive && !entry.own, view, actions),
      decision?.value &&
        entry.value &&
        el("p", { class: "guideline" }, `Was: ${inWords(entry.value, view)}`),
      decision?.reason && el("p", { class: "guideline" }, decision.reason),
      isActive && !entry.own && drawControls(entry, decision, actions),
    ),
  );
}

function inWords({ proposes, status, spans }, { board, passage }) {
  if (proposes) return typeNames(board, proposes) || "None of the types";
  return spans.map((span) => `“${passage.quote(span)}”`).join(", ") || STATUS_NAMES[status];
}

function drawValue(entry, isEditable, { board, passage }, actions) {
  const value = board.valueOf(entry);
  if (!value) return null;
  if (value.proposes && isEditable) {
    const toggle = (type) => actions.toggleTick(board.types.indexOf(type));
    return tickBoxes(board, value.proposes, toggle);
  }
  if (value.proposes) return el("div", {}, inWords(value, { board, passage }));
  if (!value.spans.length) return el("div", { class: "no-span" }, STATUS_NAMES[value.status]);
  const remover = (index) => isEditable && (() => actions.removeSpan(index));
  return value.spans.map((span, index) => quoteRow(passage.quote(span), remover(index)));
}

function drawControls(entry, decision, actions) {
  const label = decision?.verdict === "corrected" ? "Keep correction" : "Accept";
  const isTicks = entry.key === PROPOSES;
  return [
    el(
      "div",
      { class: "controls" },
      keyButton(label, "Enter", actions.confirm, { class: "primary" }),
      entry.value && keyButton("Reject", "R", actions.reject),
      entry.value && !entry.imported && keyButton("Send back", "B", actions.sendBack),
      !entry.value && keyButton("No answer", "N", () => actions.setStatus("no_answer")),
    ),
    el(
      "p",
      { class: "guideline" },
      isTicks
        ? "To correct it, change the ticks."
        : "To correct it, highlight again or drag an edge.",
    ),
  ];
}
