// The acceptance model's part in the page: “Would this be accepted?”, and the cue on sentences.
import { byId, el } from "../dom.js";
import { questionText } from "../workspace/names.js";
import { keyButton } from "../workspace/widgets.js";

/** The key of the step, as in modeling/forecasts.py. */
export const FORECAST = ":forecast";
const CHOICES = { accept: ["Yes", "Y"], reject: ["No", "N"], pass: ["Pass", "X"] };
const GUIDELINE =
  "Guess the venue’s decision from this text. Pass if you know it, or cannot judge.";

export const stepText = (sheet, key) =>
  key === FORECAST ? "Would this be accepted?" : questionText(sheet, key);

export function forecastInWords({ state, forecast: { suggestion } }) {
  if (state.forecast) return CHOICES[state.forecast][0];
  if (!suggestion) return "";
  const chance = Math.round(100 * suggestion.probability);
  return `${CHOICES[suggestion.answer][0]}. The model gives it a ${chance}% chance.`;
}

export function drawForecast(sheet, isOpen, actions) {
  const words = forecastInWords(sheet);
  const held = words && el("div", { class: "forecast" }, words);
  if (!isOpen) return held;
  const own = sheet.state.forecast;
  const choices = Object.entries(CHOICES).map(([answer, [label, key]]) =>
    keyButton(label, key, () => actions.setForecast(answer), {
      "aria-pressed": String(answer === own),
    }),
  );
  const confirm = keyButton(own ? "Next" : "Agree", "Enter", actions.confirm, { class: "primary" });
  const caveat = sheet.forecast.suggestion && " The model judges wording, not merit.";
  return [
    held,
    el("div", { class: "controls" }, words && confirm, choices),
    el("p", { class: "guideline" }, GUIDELINE, caveat),
  ];
}

/** With no label they take no underline and no pointer. Put them first, beneath all other marks. */
export const cueMarks = ({ cues = [] }) => cues.map((span) => ({ ...span, kind: "cue" }));

export function explainCues({ cues }) {
  byId("cues")?.remove();
  if (!cues) return;
  const line =
    " sentences are those that the acceptance model attends to most. They are not answers.";
  byId("blind").after(el("p", { id: "cues" }, el("span", {}, "Shaded"), line));
}
