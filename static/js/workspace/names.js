export const STATUS_NAMES = { no_answer: "No answer", nonsensical: "Nonsensical" };
export const VERDICT_NAMES = {
  accepted: "Accepted",
  corrected: "Corrected",
  rejected: "Rejected",
  returned: "Sent back",
};
export const PROPOSES = "proposes";
export const TICKS_QUESTION = "What is proposed in this paper?";
