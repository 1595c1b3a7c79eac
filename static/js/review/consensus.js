import { PROPOSES } from "../workspace/names.js";
import { Board } from "./board.js";
import { isRefusal, valueIn, workersEntry } from "./entries.js";

/** A lone worker's answers are judged directly, unless they were accepted as a consensus. */
export const hasConsensus = ({ consensus, annotations }) =>
  Boolean(consensus) &&
  (annotations.length !== 1 ||
    Object.values(consensus.provenance).some(({ bulk }) => bulk) ||
    (annotations[0].verdicts ?? []).some(({ verdict }) => /merged|overruled/.test(verdict)));

/**
 * A board on which the consensus takes the verdict, and the workers' answers are its evidence.
 *
 * Each question has one entry that `isConsensus`, then its `workers`, which name it as `consensus`.
 */
export class ConsensusBoard extends Board {
  entriesFor(key) {
    const { consensus: labels, annotations } = this.task;
    const { validated, bulk, confidence } = labels.provenance[key] ?? {};
    const value = valueIn(labels, key);
    const reliability = ({ authors }) => authors[0].reliability?.score ?? -1;
    const workers = annotations
      .map((annotation) => workersEntry(key, annotation))
      .filter((entry) => entry.value)
      .sort((one, other) => reliability(other) - reliability(one));
    if (key === PROPOSES && !value && !workers.length) return [];
    const isOpen = labels.undecided.includes(key);
    const name = bulk ? "Accepted in bulk" : "Validated";
    let standing = validated && !isOpen ? { verdict: "accepted", name } : undefined;
    if (!value && workers.length && !isOpen) standing = { verdict: "rejected" };
    // A verdict that names no annotation is on the consensus.
    const authors = [{}];
    const consensus = { key, value, standing, authors, flags: [], confidence, workers };
    consensus.isConsensus = true;
    for (const entry of workers) entry.consensus = consensus;
    return [consensus, ...workers];
  }

  isUnticked(type, [consensus]) {
    const changed = consensus && this.state.decisions.get(consensus.id)?.value;
    if (changed) return !changed.proposes.includes(type);
    return Boolean(this.task.consensus.not_proposed?.includes(type));
  }

  isUndecided(entry) {
    if (!entry.isConsensus || this.state.decisions.has(entry.id)) return false;
    // Ticking a box again opens a question whose answers were rejected with it.
    const { when } = this.questions.get(entry.key) ?? {};
    return (
      !entry.standing || (!entry.value && Boolean(this.task.consensus.not_proposed?.includes(when)))
    );
  }

  startEditing() {
    if (this.active.consensus) this.goTo(this.active.consensus);
  }

  /** On a worker's answer, it puts that answer in the place of the consensus. */
  accept() {
    const { active } = this;
    if (active.isConsensus) return super.accept();
    const value = this.valueOf(active);
    const limit = this.questions.get(active.key)?.max_spans;
    if (value.spans?.length > limit) return `This question takes at most ${limit} spans.`;
    this.change(({ decisions }) => {
      if (isRefusal(this.decisionOn(active))) decisions.set(active.id, { verdict: "accepted" });
      decisions.set(active.consensus.id, { verdict: "corrected", value });
      this.goTo(active.consensus);
    });
  }

  /** A verdict on one worker leaves the consensus as it was shown, and still to decide. */
  decide(verdict, reason) {
    const { consensus } = this.active;
    super.decide(verdict, reason);
    if (consensus) this.goTo(consensus);
  }
}
