import { call } from "../api.js";

const PAUSE_MS = 400;
const RETRY_MS = 2000;

/**
 * Writes one assignment to the server, and keeps a copy of any draft that has not arrived there.
 *
 * Each write has a higher revision than the last, so the server can refuse one that comes late.
 * `on.saved(receipt)` and `on.failed(error)` report on drafts.
 */
export class Saver {
  constructor(task, storageKey, on) {
    this.path = `assignments/${task.id}/`;
    this.key = `${storageKey}:${task.id}`;
    this.on = on;
    this.base = this.revision = task.revision;
    this.tab = crypto.getRandomValues(new Uint32Array(2)).join("-");
    this.unsent = null;
    const kept = JSON.parse(localStorage.getItem(this.key));
    const nothingCameBetween = kept?.tab === task.tab || kept?.base === task.revision;
    if (task.editable && kept?.revision > task.revision && nothingCameBetween) {
      // Going on as the same tab lets a write that is still on its way do no harm.
      [this.tab, this.revision] = [kept.tab, kept.revision];
      this.save(kept.draft);
    }
  }

  #stamp() {
    return { tab: this.tab, base: this.base, revision: ++this.revision };
  }

  save(draft) {
    this.unsent = draft;
    localStorage.setItem(this.key, JSON.stringify({ ...this.#stamp(), draft }));
    this.#sendAfter(PAUSE_MS);
  }

  #sendAfter(delay) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.#send(), delay);
  }

  async #send() {
    const draft = this.unsent;
    if (!draft || this.finishing) return;
    const stamp = this.#stamp();
    const isNewest = () => stamp.revision === this.revision;
    try {
      const receipt = await call("PUT", `${this.path}draft/`, { ...draft, ...stamp });
      if (!isNewest()) return;
      this.#forget();
      this.on.saved(receipt);
    } catch (error) {
      if (!isNewest()) return;
      this.on.failed(error);
      if (error.status === 0 || error.status === 401) this.#sendAfter(RETRY_MS);
    }
  }

  /** Submits or skips. If that fails, the draft goes on being saved. */
  async finish(action, body) {
    this.finishing = true;
    try {
      const receipt = await call("POST", `${this.path}${action}/`, { ...body, ...this.#stamp() });
      this.#forget();
      return receipt;
    } finally {
      this.finishing = false;
      if (this.unsent) this.#sendAfter(RETRY_MS);
    }
  }

  #forget() {
    this.unsent = null;
    localStorage.removeItem(this.key);
  }
}
