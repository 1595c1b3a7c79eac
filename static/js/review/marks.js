// What the review page paints on the text.
import { shortName } from "../palette.js";
import { authorNames, isRefusal } from "./entries.js";

// As many as review.css has thicknesses.
const VOTE_LEVELS = 5;

export function speaker(board, entry) {
  if (board.decisionOn(entry)?.verdict === "corrected") return "correction";
  return entry.isConsensus ? "consensus" : authorNames(entry);
}

/** Of the workers behind a consensus, only the one in hand is drawn. The rest show as votes. */
export function marksOf(board, colours) {
  const { active } = board;
  const drawn = board.entries.filter((entry) => !entry.consensus || entry === active);
  const marks = drawn.flatMap((entry) => {
    const isCompared = entry.key === active?.key;
    const isEditable = entry === active && !entry.own && !entry.consensus;
    return (board.valueOf(entry)?.spans ?? []).map((span, index) => ({
      ...span,
      entry,
      index,
      colour: colours.get(entry.key),
      label: isCompared ? speaker(board, entry) : shortName(entry.key),
      active: entry === active,
      // Tints would pile up where many workers agree, and hide the answer in hand.
      kind: isCompared && entry !== active && "rival",
      faded: isRefusal(board.decisionOn(entry)),
      focused: isEditable && index === board.state.focus,
    }));
  });
  const voters = active?.workers?.filter((entry) => !isRefusal(board.decisionOn(entry))) ?? [];
  return [...marks, ...votes(voters)];
}

/** A mark for each stretch of text that the same share of the workers marked. */
function votes(workers) {
  const answers = workers.map(({ value }) => value.spans ?? []);
  const edges = [...new Set(answers.flat().flatMap(({ start, end }) => [start, end]))];
  edges.sort((one, other) => one - other);
  const stretches = [];
  for (const [index, end] of edges.slice(1).entries()) {
    const start = edges[index];
    const marked = answers.filter((spans) => spans.some((s) => s.start <= start && end <= s.end));
    if (!marked.length) continue;
    const kind = `votes votes-${Math.ceil((VOTE_LEVELS * marked.length) / answers.length)}`;
    const last = stretches.at(-1);
    if (last?.end === start && last.kind === kind) last.end = end;
    else stretches.push({ start, end, kind });
  }
  return stretches;
}
