// Reads what the server sent as the entries of a board.
import { bare } from "../text/passage.js";
import { PROPOSES } from "../workspace/names.js";

/** `{proposes}` for the checkbox, `{status, spans}` for a question, or null if it is unknown. */
export function valueIn(labels, key) {
  if (key === PROPOSES) {
    return labels.proposes.length || labels.not_proposed ? { proposes: labels.proposes } : null;
  }
  const answer = labels.answers.find(({ question }) => question === key);
  return answer ? { status: answer.status, spans: answer.spans.map(bare) } : null;
}

/** One worker's answer, with the verdict that stands on it. */
export function workersEntry(key, annotation) {
  const { own, imported } = annotation;
  const given = annotation.verdicts?.findLast(({ question }) => question === key);
  const standing = given && { ...given, value: given.correction && valueIn(given.correction, key) };
  const flags = annotation.flags[key] ?? [];
  return {
    key,
    value: valueIn(annotation, key),
    own,
    imported,
    standing,
    authors: [annotation],
    flags,
  };
}

/** One entry for all the workers who gave exactly the same answer. */
export function sharedEntries(key, annotations) {
  const entries = new Map();
  const judgeable = annotations.find(({ own }) => !own);
  for (const annotation of annotations) {
    const entry = workersEntry(key, annotation);
    const { value, own, imported, standing } = entry;
    // One annotation stands by to carry the reviewer's answer to a question that nobody had.
    if (!value && !standing && (key === PROPOSES || annotation !== judgeable)) continue;
    const likeness = JSON.stringify([value, own, imported, standing?.verdict, standing?.value]);
    const earlier = entries.get(likeness);
    if (earlier) {
      earlier.authors.push(annotation);
      earlier.flags = [...new Set([...earlier.flags, ...entry.flags])];
    } else entries.set(likeness, entry);
  }
  return [...entries.values()];
}

export const authorNames = ({ authors, value }) =>
  value ? authors.map(({ worker }) => worker || "imported").join(", ") : "Not asked of any worker";

export const isRefusal = (decision) => ["rejected", "returned"].includes(decision?.verdict);
