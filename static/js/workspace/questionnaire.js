// The questionnaire that a page was loaded with, which a manager may edit while the page is open.
import { call } from "../api.js";

const RELOADED = "questionnaire-changed";

/** The boxes to show: those on offer, and any retired ones among `kept`. */
export const typesToShow = ({ proposal_types: types, retired_types: retired }, kept) =>
  types.filter((type) => !retired.includes(type) || kept.includes(type));

/** Every box that some labels have an opinion on. */
export const typesSeen = (labels) => [...(labels?.proposes ?? []), ...(labels?.not_proposed ?? [])];

/** Lists the empty boxes too, so that one added meanwhile is not taken for a "no". */
export const ticksToSend = (types, proposes) => ({
  proposes,
  not_proposed: types.filter((type) => !proposes.includes(type)),
});

/** Reloads the page if the questionnaire has changed and, by then, `losesNothing()`. */
export async function reloadIfEdited({ project, questionnaire }, losesNothing) {
  const reply = await call("GET", `projects/${project}/questionnaire/`).catch(() => null);
  if (!reply) return;
  const { revision, ...newest } = reply;
  if (JSON.stringify(newest) === JSON.stringify(questionnaire) || !losesNothing()) return;
  sessionStorage.setItem(RELOADED, revision);
  location.reload();
}

/** True just once after such a reload. */
export function wasEdited() {
  const revision = sessionStorage.getItem(RELOADED);
  sessionStorage.removeItem(RELOADED);
  return revision !== null;
}
