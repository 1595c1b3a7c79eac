// What the annotation page and the review page share: keys, dialogs, notices and undo.
import { byId, el } from "./dom.js";

export const STATUS_NAMES = { no_answer: "No answer", nonsensical: "Nonsensical" };
export const VERDICT_NAMES = {
  accepted: "Accepted",
  corrected: "Corrected",
  rejected: "Rejected",
  returned: "Sent back",
};
export const PROPOSES = "proposes";
export const TICKS_QUESTION = "What is proposed in this paper?";

export const say = (text) => (byId("announcer").textContent = text);

/** A problem that stays until it is solved. `action` is a label and a function. */
export function showProblem(message, action) {
  const button = action && el("button", { type: "button", onclick: action[1] }, action[0]);
  byId("problem").replaceChildren(el("span", {}, message), button ?? "");
}

/** Shows why a call failed, with the way out of it. `remedies` has `conflict` and may have `retry`. */
export function showFailure(error, reassurance, remedies) {
  if (error.status === 409) return showProblem(error.message, remedies.conflict);
  const signIn = ["Sign in", () => window.open("/sign-in/")];
  const retry = remedies.retry && ["Try again", remedies.retry];
  showProblem(`${error.message} ${reassurance}`, error.status === 401 ? signIn : retry);
}

export const clearProblem = () => byId("problem").replaceChildren();

let toastTimer;
export function toast(...content) {
  byId("toast").replaceChildren(...content);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => byId("toast").replaceChildren(), 5000);
}

export function showPaper({ title, abstract }) {
  byId("paper-title").textContent = title || "Untitled paper";
  // Some sources repeat the title as the text's first line.
  byId("paper-title").classList.toggle("unseen", abstract.startsWith(title));
  showScreen("work");
  byId("paper-scroller").scrollTop = 0;
  focusText();
}

/** "work", "finished", or neither while loading. */
export function showScreen(name) {
  for (const screen of ["work", "finished"]) byId(screen).hidden = screen !== name;
}

export const focusText = () => byId("passage").focus({ preventScroll: true });

export function showPrompt(colour, count, text) {
  byId("prompt").className = `prompt ${colour ?? ""}`;
  const parts = [el("span", { class: "prompt-count" }, count), " ", el("span", {}, text)];
  byId("prompt").replaceChildren(...parts);
}

export function keyButton(label, key, onclick, attributes = {}) {
  const hint = key && el("kbd", { "aria-hidden": "true" }, key);
  return el("button", { type: "button", "data-id": label, onclick, ...attributes }, label, hint);
}

export function quoteRow(text, onremove) {
  const attributes = { type: "button", class: "remove", "aria-label": `Remove “${text}”` };
  const remove = onremove && el("button", { ...attributes, onclick: onremove }, "×");
  return el("div", { class: "quote" }, el("q", {}, text), remove);
}

export function tickBoxes(types, ticked, ontoggle) {
  const box = (type, index) => {
    const state = { checked: ticked.includes(type), disabled: !ontoggle };
    const input = el("input", { type: "checkbox", "data-id": type, ...state });
    input.addEventListener("change", () => ontoggle(type));
    const key = ontoggle && index < 9 && el("kbd", { "aria-hidden": "true" }, String(index + 1));
    return el("label", { class: "tick" }, input, type, key);
  };
  return el("div", { class: "ticks", role: "group", "aria-label": TICKS_QUESTION }, types.map(box));
}

/** Redraws the list of questions, keeping a keyboard user's place in it. */
export function showSteps(steps) {
  const list = byId("steps");
  const focused = list.contains(document.activeElement) ? document.activeElement : null;
  const id = focused?.matches(":focus-visible") && focused.dataset.id;
  list.replaceChildren(...steps);
  const successor = id && list.querySelector(`[data-id="${CSS.escape(id)}"]`);
  if (successor) successor.focus();
  else if (focused) focusText();
  list.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
}

/** Resolves to the reason that was chosen or typed, or to null. */
export function askReason(heading, choices) {
  const dialog = byId("reason-dialog");
  const typed = byId("reason-text");
  byId("reason-heading").textContent = heading;
  typed.value = "";
  return new Promise((resolve) => {
    const finish = (reason) => {
      dialog.onclose = null;
      dialog.close();
      focusText();
      resolve(reason);
    };
    const buttons = choices.map((reason, i) => keyButton(reason, String(i + 1), () => finish(reason)));
    byId("reason-choices").replaceChildren(...buttons);
    dialog.onkeydown = (event) => {
      if (event.target === typed) return;
      if (buttons[digit(event) - 1]) {
        event.stopPropagation();
        buttons[digit(event) - 1].click();
      } else if (/^\p{L}$/u.test(event.key) && !event.repeat) typed.focus();
    };
    typed.form.onsubmit = (event) => {
      event.preventDefault();
      if (typed.value.trim()) finish(typed.value.trim());
    };
    dialog.onclose = () => dialog.open || finish(null);
    dialog.showModal();
    buttons[0].focus();
  });
}

/** By position, since some layouts need Shift for digits. */
const digit = ({ code }) => Number(code.match(/^(?:Digit|Numpad)([1-9])$/)?.[1] ?? 0);

function keyName(event) {
  if (event.ctrlKey || event.metaKey) {
    return `Ctrl+${event.shiftKey ? "Shift+" : ""}${event.key.length === 1 ? event.key.toLowerCase() : event.key}`;
  }
  if (event.key === "?") return "?";
  if (digit(event)) return "Digit";
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  return event.shiftKey ? `Shift+${key}` : key;
}

/** Binds the keys that both pages have, and the page's own. `actions` names what they do. */
export function bindControls(highlighter, actions, ownKeys) {
  const open = (name) => () => byId(`${name}-dialog`).showModal();
  const keys = {
    ArrowLeft: () => highlighter.stepByWord(-1, false),
    ArrowRight: () => highlighter.stepByWord(1, false),
    ArrowUp: () => highlighter.stepBySentence(-1, false),
    ArrowDown: () => highlighter.stepBySentence(1, false),
    "Shift+ArrowLeft": () => highlighter.stepByWord(-1, true),
    "Shift+ArrowRight": () => highlighter.stepByWord(1, true),
    "Shift+ArrowUp": () => highlighter.stepBySentence(-1, true),
    "Shift+ArrowDown": () => highlighter.stepBySentence(1, true),
    s: () => highlighter.selectSentence(),
    Escape: () => (highlighter.clearSelection(), focusText()),
    Enter: () => highlighter.commitKeyedSelection() || actions.confirm(),
    "Ctrl+Enter": actions.finish,
    j: () => actions.step(1),
    k: () => actions.step(-1),
    q: () => actions.moveEdge("start", -1),
    w: () => actions.moveEdge("start", 1),
    o: () => actions.moveEdge("end", -1),
    p: () => actions.moveEdge("end", 1),
    m: actions.nextSpan,
    Delete: actions.remove,
    Backspace: actions.remove,
    n: () => actions.setStatus("no_answer"),
    x: () => actions.setStatus("nonsensical"),
    Digit: (event) => actions.toggleTick(digit(event) - 1),
    z: actions.undo,
    "Ctrl+z": actions.undo,
    "Shift+z": actions.redo,
    "Ctrl+Shift+z": actions.redo,
    l: actions.leave,
    g: open("guidelines"),
    "?": open("help"),
    ...ownKeys,
  };
  document.addEventListener("keydown", (event) => {
    const name = keyName(event);
    if (!Object.hasOwn(keys, name) || event.altKey || byId("work").hidden) return;
    if (document.querySelector("dialog[open]")) return;
    if (name === "Enter" && !event.repeat && event.target.matches("button, a")) return;
    event.preventDefault();
    if (highlighter.gesture) return name === "Escape" && highlighter.cancelGesture();
    // A key held down must not run through questions, or whole papers, unread.
    if (event.repeat && !/Arrow|^[qwopjkz]$/.test(name)) return;
    if (name.includes("Arrow") || name === "s") focusText();
    keys[name](event);
  });
  // The list is redrawn after each click, so a double click's second half would hit something else.
  const dropSecondClick = (event) => event.detail > 1 && (event.preventDefault(), event.stopPropagation());
  byId("steps").addEventListener("click", dropSecondClick, { capture: true });
  const buttons = { ...actions, guidelines: open("guidelines"), help: open("help") };
  for (const button of document.querySelectorAll("[data-action]")) {
    button.addEventListener("click", ({ detail: clicks }) => {
      if (clicks) focusText(); // After a mouse click, Enter belongs to the text again.
      if (clicks < 2 || button.dataset.action === "undo") buttons[button.dataset.action]();
    });
  }
}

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
