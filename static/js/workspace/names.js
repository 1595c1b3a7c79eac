export const STATUS_NAMES = { no_answer: "No answer", nonsensical: "Nonsensical" };
export const VERDICT_NAMES = {
  accepted: "Accepted",
  corrected: "Corrected",
  rejected: "Rejected",
  returned: "Sent back",
  merged: "Merged",
  overruled: "Overruled",
};
export const PROPOSES = "proposes";
export const TICKS_QUESTION = "What is proposed in this paper?";

export const typeName = ({ typeWording }, type) =>
  Object.hasOwn(typeWording, type) ? typeWording[type] : type;

export const typeNames = (holder, types) => types.map((type) => typeName(holder, type)).join(", ");

export const questionText = ({ questions }, key) =>
  key === PROPOSES ? TICKS_QUESTION : questions.get(key).text;
