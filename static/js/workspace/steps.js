// Moving through a list of steps, and undoing what was done there.

/** Holds a plain `state`, and can take back each change to it. */
export class Undoable {
  #past = [];
  #future = [];

  change(mutate) {
    this.#past.push(structuredClone(this.state));
    this.#future = [];
    mutate(this.state);
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  undo() {
    this.#travel(this.#past, this.#future);
  }

  redo() {
    this.#travel(this.#future, this.#past);
  }

  #travel(from, to) {
    if (!from.length) return;
    to.push(this.state);
    this.state = from.pop();
  }
}

/** The first item after `current`, going round, that passes `test`. */
export function nextAfter(items, current, test) {
  const position = items.indexOf(current) + 1;
  return [...items.slice(position), ...items.slice(0, position)].find(test) ?? null;
}

/** The neighbour of `current`, which is null when it stands past the last item. */
export function neighbour(items, current, step) {
  const position = current === null ? items.length : items.indexOf(current);
  return items[Math.max(0, position + step)] ?? null;
}
