import { el } from "../dom.js";
import { TICKS_QUESTION, typeName } from "./names.js";

export function keyButton(label, key, onclick, attributes = {}) {
  const hint = key && el("kbd", { "aria-hidden": "true" }, key);
  return el("button", { type: "button", "data-id": label, onclick, ...attributes }, label, hint);
}

export function quoteRow(text, onremove) {
  const attributes = { type: "button", class: "remove", "aria-label": `Remove “${text}”` };
  const remove = onremove && el("button", { ...attributes, onclick: onremove }, "×");
  return el("div", { class: "quote" }, el("q", {}, text), remove);
}

/** `holder` is a sheet or a board. */
export function tickBoxes(holder, ticked, ontoggle) {
  const { types } = holder;
  const box = (type, index) => {
    const state = { checked: ticked.includes(type), disabled: !ontoggle };
    const input = el("input", { type: "checkbox", "data-id": type, ...state });
    input.addEventListener("change", () => ontoggle(type));
    const key = ontoggle && index < 9 && el("kbd", { "aria-hidden": "true" }, String(index + 1));
    return el("label", { class: "tick" }, input, typeName(holder, type), key);
  };
  return el("div", { class: "ticks", role: "group", "aria-label": TICKS_QUESTION }, types.map(box));
}
