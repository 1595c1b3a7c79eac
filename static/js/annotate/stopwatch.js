// A longer pause is a break, not reading.
const LONGEST_PAUSE_MS = 90000;

/** Adds up the time spent on each question while the page is in view. */
export class Stopwatch {
  #key = null;
  #since = performance.now();

  /** `spent` has pairs of a key and its seconds so far. */
  constructor(spent) {
    this.spent = new Map(spent);
  }

  /** Books the time so far to the question that had it, and times `key` from now. */
  switchTo(key) {
    const now = performance.now();
    if (this.#key !== null) {
      const seconds = Math.min(now - this.#since, LONGEST_PAUSE_MS) / 1000;
      this.spent.set(this.#key, (this.spent.get(this.#key) ?? 0) + seconds);
    }
    [this.#key, this.#since] = [key, now];
  }

  read() {
    this.switchTo(this.#key);
    return Object.fromEntries(this.spent);
  }
}
