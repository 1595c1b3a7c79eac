// Fills in the parts of templates/workspace.html.
import { byId, el } from "../dom.js";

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
  byId("prompt-bar").className = `prompt ${colour ?? ""}`;
  const parts = [el("span", { class: "prompt-count" }, count), " ", el("span", {}, text)];
  byId("prompt").replaceChildren(...parts);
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
