import { byId } from "../dom.js";
import { digit } from "./keys.js";
import { focusText } from "./page.js";
import { keyButton } from "./widgets.js";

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
    const buttons = choices.map((reason, i) =>
      keyButton(reason, String(i + 1), () => finish(reason)),
    );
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
