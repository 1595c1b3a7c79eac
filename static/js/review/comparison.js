// Draws how far each worker can be trusted, and where they differ from the consensus.
import { el } from "../dom.js";
import { overlaps } from "../text/passage.js";
import { PROPOSES, STATUS_NAMES, typeNames } from "../workspace/names.js";
import { authorNames, isRefusal } from "./entries.js";

export function drawConsensusHead(entry, { board }) {
  const workers = entry.workers.filter(({ standing }) => !isRefusal(standing)).length;
  const name = workers ? `Consensus of ${workers}` : "No worker’s answer stands";
  const isAsMerged = entry.confidence !== undefined && !board.decisionOn(entry)?.value;
  const title = "The overlap that it is expected to have with the true answer";
  return [
    el("span", { class: "authors" }, name),
    isAsMerged && el("span", { class: "chip", title }, `Confidence ${entry.confidence.toFixed(2)}`),
  ];
}

export function drawColumnHeads({ key }) {
  const heads = key === PROPOSES ? ["Ticked", ""] : ["Where in the text", "Words"];
  const cells = ["Worker", "Reliability", ...heads].map((head) => el("span", {}, head));
  return el("div", { class: "column-heads", "aria-hidden": "true" }, cells);
}

/** The cells of one worker's row. */
export function drawComparison(entry, { board, passage }) {
  const { reliability } = entry.authors[0];
  const [value, agreed] = [board.valueOf(entry), board.valueOf(entry.consensus)];
  const title = reliability && `Reliability, learned from ${reliability.papers} papers`;
  const name = authorNames(entry);
  const mark = isRefusal(board.decisionOn(entry)) ? "✕ " : entry.flags.length ? "⚑ " : "";
  return [
    el("span", { class: "authors", title: name }, mark + name),
    el("span", { class: "soft", title }, reliability?.score.toFixed(2) ?? "–"),
    value.spans?.length
      ? drawStrip(value.spans, agreed?.spans ?? [], passage)
      : el(
          "span",
          { class: "soft" },
          value.spans ? STATUS_NAMES[value.status] : typeNames(board, value.proposes) || "None",
        ),
    value.spans &&
      el("span", { class: "soft" }, wordsApart(value.spans, agreed?.spans ?? [], passage)),
  ];
}

/** The whole text as a line, with the worker's spans over the shadow of the consensus. */
function drawStrip(spans, agreed, passage) {
  const share = (characters) => `${(100 * characters) / (passage.units.length - 1)}%`;
  const block = (name) => (span) => {
    const node = el("span", { class: name });
    Object.assign(node.style, { left: share(span.start), width: share(span.end - span.start) });
    return node;
  };
  return el("span", { class: "strip" }, agreed.map(block("agreed")), spans.map(block("marked")));
}

/** How many words the worker has beyond the consensus, and how many they lack. */
function wordsApart(spans, agreed, passage) {
  let [more, fewer] = [0, 0];
  for (const word of passage.words) {
    const [theirs, ours] = [spans, agreed].map((all) => all.some((span) => overlaps(span, word)));
    if (theirs === ours || !/[\p{L}\p{N}]/u.test(passage.quote(word))) continue;
    if (theirs) more++;
    else fewer++;
  }
  return [more && `+${more}`, fewer && `−${fewer}`].filter(Boolean).join(" ") || "same";
}
