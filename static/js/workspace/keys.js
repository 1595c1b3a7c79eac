import { byId } from "../dom.js";
import { focusText } from "./page.js";

/** By position, since some layouts need Shift for digits. */
export const digit = ({ code }) => Number(code.match(/^(?:Digit|Numpad)([1-9])$/)?.[1] ?? 0);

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
  const dropSecondClick = (event) =>
    event.detail > 1 && (event.preventDefault(), event.stopPropagation());
  byId("steps").addEventListener("click", dropSecondClick, { capture: true });
  const buttons = { ...actions, guidelines: open("guidelines"), help: open("help") };
  for (const button of document.querySelectorAll("[data-action]")) {
    button.addEventListener("click", ({ detail: clicks }) => {
      if (clicks) focusText(); // After a mouse click, Enter belongs to the text again.
      if (clicks < 2 || "repeats" in button.dataset) buttons[button.dataset.action]();
    });
  }
}
