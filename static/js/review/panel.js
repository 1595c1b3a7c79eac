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
import { drawColumnHeads, drawComparison, drawConsensusHead } from "./comparison.js";
import { authorNames } from "./entries.js";

export function drawQuestions(view, actions) {
  const groups = Map.groupBy(view.board.entries, ({ key }) => key);
  return [...groups].map(([key, entries]) =>
    el(
      "li",
      { class: classes("question", view.colours.get(key)), "data-key": key },
      el("h2", {}, questionText(view.board, key)),
      drawEntries(entries, view, actions),
    ),
  );
}

/** The workers behind a consensus are listed only for the question in hand. */
function drawEntries(entries, view, actions) {
  const draw = (entry) => drawEntry(entry, view, actions);
  const [first, ...workers] = entries;
  if (!first.isConsensus) return entries.map(draw);
  if (first.key !== view.board.active?.key || !workers.length) return draw(first);
  return [draw(first), drawColumnHeads(first), ...workers.map(draw)];
}

function drawHead(entry, view) {
  if (entry.isConsensus) return drawConsensusHead(entry, view);
  if (entry.consensus) return drawComparison(entry, view);
  return [el("span", { class: "authors" }, authorNames(entry)), ...drawFlags(entry)];
}

const drawFlags = ({ flags }) =>
  flags.map((flag) => el("span", { class: "chip warn" }, `⚑ ${flag}`));

function drawEntry(entry, view, actions) {
  const isActive = entry === view.board.active;
  const decision = view.board.decisionOn(entry);
  const isEditable = isActive && !entry.own && !entry.consensus;
  const heading = el(
    "button",
    { type: "button", class: "step-head", onclick: () => actions.goTo(entry) },
    drawHead(entry, view),
    entry.own && el("span", { class: "chip" }, "Yours: for another reviewer"),
    decision && !entry.consensus && drawVerdict(decision),
  );
  return el(
    "div",
    {
      class: classes("step", "entry", decision?.verdict, entry.consensus && "worker"),
      "aria-current": isActive && "step",
      onclick: ({ target }) => !isActive && !target.closest("button") && actions.goTo(entry),
    },
    heading,
    (isActive || !entry.consensus) &&
      el(
        "div",
        { class: "step-body" },
        entry.consensus &&
          el("div", { class: "row" }, decision && drawVerdict(decision), drawFlags(entry)),
        el(
          "div",
          { class: "value", tabindex: isActive && !isEditable && "0" },
          drawValue(entry, isEditable, view, actions),
        ),
        decision?.value &&
          entry.value &&
          !entry.isConsensus &&
          el("p", { class: "guideline" }, `Was: ${inWords(entry.value, view)}`),
        decision?.reason && el("p", { class: "guideline" }, decision.reason),
        isActive && !entry.own && drawControls(entry, decision, actions),
      ),
  );
}

const drawVerdict = ({ verdict, name }) =>
  el("span", { class: `chip ${verdict}` }, name ?? VERDICT_NAMES[verdict]);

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
  let label = decision?.verdict === "corrected" ? "Keep correction" : "Accept";
  if (entry.consensus) label = "Use this answer";
  const isTicks = entry.key === PROPOSES;
  return [
    el(
      "div",
      { class: "controls" },
      keyButton(label, "Enter", actions.confirm, { class: "primary" }),
      entry.value && keyButton(entry.isConsensus ? "Reject all" : "Reject", "R", actions.reject),
      entry.value &&
        !entry.imported &&
        !entry.isConsensus &&
        keyButton("Send back", "B", actions.sendBack),
      !entry.value && keyButton("No answer", "N", () => actions.setStatus("no_answer")),
    ),
    !entry.consensus &&
      el(
        "p",
        { class: "guideline" },
        isTicks
          ? "To correct it, change the ticks."
          : "To correct it, highlight again or drag an edge.",
      ),
  ];
}
