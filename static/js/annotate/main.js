// The annotation page: joins the sheet, the text, the questions and the server.
import { call } from "../api.js";
import { byId, el, pageData } from "../dom.js";
import { questionColours, shortName } from "../palette.js";
import { Highlighter } from "../text/highlighter.js";
import { Passage, bare, sameSpan } from "../text/passage.js";
import { bindControls } from "../workspace/keys.js";
import { PROPOSES } from "../workspace/names.js";
import * as page from "../workspace/page.js";
import { reloadIfEdited, wasEdited } from "../workspace/questionnaire.js";
import { askReason } from "../workspace/reason.js";
import { FORECAST, cueMarks, explainCues, forecastInWords, stepText } from "./forecast.js";
import { drawSteps } from "./panel.js";
import { drawBanner, expectedMarks, practiceName } from "./practice.js";
import { Saver } from "./saver.js";
import { Sheet } from "./sheet.js";
import { Stopwatch } from "./stopwatch.js";

const SKIP_REASONS = [
  "Not an abstract",
  "Outside my field",
  "The text is broken",
  "Another language",
];
const SUGGESTION_POLL_MS = 2500;
// One Enter too many must not confirm something on the next paper, unread.
const DEAF_MS = 400;

const config = pageData();
const projectPage = `/projects/${config.project}/`;
const colours = questionColours(config.questionnaire.questions);
let task, sheet, passage, saver, stopwatch, lastSaved, isSending;
let submitted = config.submitted;
let deafUntil = 0;
let awaitsRetry = false; // A failed Submit stays on screen, whatever becomes of the draft.

const highlighter = new Highlighter(byId("passage"), {
  select: (span) => edit(() => sheet.mark(span)),
  resize: (span) => edit(() => sheet.resize(span)),
  pick: ({ key, index }) => move(() => sheet.goTo(key, index)),
  say: page.say,
});

const actions = {
  confirm() {
    if (performance.now() < deafUntil) return;
    if (sheet.state.active === null || task.feedback) submit();
    else edit(() => sheet.confirm());
  },
  goTo: (key) => move(() => sheet.goTo(key)),
  step: (direction) => move(() => sheet.step(direction)),
  nextSpan: () => move(() => sheet.focusNextSpan()),
  nextBest: () => edit(() => sheet.tryNextBest(1)),
  previousBest: () => edit(() => sheet.tryNextBest(-1)),
  moveEdge(edge, step) {
    const span = sheet.focusedSpan;
    if (span) edit(() => sheet.resize(passage.withEdgeMoved(span, edge, step)));
  },
  remove: () => edit(() => sheet.remove()),
  removeSpan: (index) => edit(() => sheet.remove(index)),
  setStatus: (status) => edit(() => sheet.setStatus(status)),
  setForecast: (answer) => edit(() => sheet.setForecast(answer)),
  sayYes: () => sheet.state.active === FORECAST && actions.setForecast("accept"),
  toggleTick: (index) => sheet.types[index] && edit(() => sheet.toggleTick(sheet.types[index])),
  undo: () => edit(() => sheet.undo()),
  redo: () => edit(() => sheet.redo()),
  finish: submit,
  leave: skip,
};

function move(action) {
  action();
  highlighter.clearSelection();
  draw();
}

/** `action` may give back a complaint for the worker. */
function edit(action) {
  if (!task.editable || isSending) return;
  let complaint;
  move(() => (complaint = action()));
  if (complaint) page.toast(complaint);
  const draft = sheet.toDraft();
  if (JSON.stringify(draft) === lastSaved) return;
  lastSaved = JSON.stringify(draft);
  saver.save({ ...draft, seconds: stopwatch.read() });
  byId("status").textContent = "Saving…";
}

const standingVerdicts = () => new Map(task.submitted?.verdicts?.map((v) => [v.question, v]));

function marks() {
  const { active, focus } = sheet.state;
  const own = sheet.asked.flatMap((key) =>
    sheet.spansOf(key).map((span, index) => ({
      ...bare(span),
      key,
      index,
      colour: colours.get(key),
      label: shortName(key) + (span.suggested ? "?" : ""),
      tentative: span.suggested,
      active: key === active,
      focused: task.editable && key === focus?.key && index === focus.index,
    })),
  );
  return [...cueMarks(task), ...own, ...expectedMarks(task.feedback, active)];
}

function draw() {
  const { active } = sheet.state;
  const { steps, unfinished } = sheet;
  stopwatch.switchTo(active);
  highlighter.show(marks(), task.editable ? (colours.get(sheet.target) ?? "colour-none") : null);
  const verdicts = standingVerdicts();
  const { editable, feedback } = task;
  page.showSteps(drawSteps({ sheet, passage, colours, verdicts, feedback, editable }, actions));
  if (active !== null) {
    const count = `${steps.indexOf(active) + 1} of ${steps.length}`;
    page.showPrompt(colours.get(active), count, stepText(sheet, active));
  } else if (task.editable) page.showPrompt(null, "All answered", "Ready to submit (Enter).");
  else page.showPrompt(null, "Closed", "These answers can no longer change.");
  highlighter.reveal(".active.focused", ".active");
  page.say(announcement());
  drawNextBest();
  byId("progress").value = 1 - unfinished.length / steps.length;
  byId("finish").classList.toggle("primary", !unfinished.length);
  byId("undo").disabled = !sheet.canUndo;
}

function announcement() {
  if (sheet.state.active === FORECAST) return forecastInWords(sheet);
  const { trial, focusedSpan: span } = sheet;
  if (trial?.place && sameSpan(trial.span, span)) {
    return `Next best, ${trial.place} of ${trial.of}: ${passage.quote(span)}`;
  }
  const held = span ? `${span.suggested ? "Suggested" : "Marked"}: ${passage.quote(span)}` : "";
  return trial?.place === 0 ? `Back to the answer as it was. ${held}` : held;
}

function drawNextBest() {
  const { trial, offers, state } = sheet;
  byId("next-best").hidden = !task.editable || !offers.size;
  byId("next-best").disabled = !offers.has(state.active);
  byId("next-best-place").textContent = trial?.place ? `${trial.place}/${trial.of}` : "";
}

/** The draft survives a reload, in this browser if not yet on the server. */
const followQuestionnaire = () => reloadIfEdited(config, () => !isSending);

function open(next) {
  task = next;
  awaitsRetry = false;
  page.clearProblem();
  const tally = `${submitted.toLocaleString("en")} submitted`;
  byId("tally").textContent = task?.practice ? practiceName(task.practice) : tally;
  if (!task) return explainStop();
  passage = new Passage(task);
  saver = new Saver(task, config.storageKey, { saved: onSaved, failed: onSaveFailed });
  const draft = task.editable ? (saver.unsent ?? task.draft) : null;
  const returned = [...standingVerdicts().values()].filter(({ verdict }) => verdict === "returned");
  const returnedKeys = returned.map(({ question }) => question);
  sheet = new Sheet(config.questionnaire, draft, task, returnedKeys);
  const origins = Object.entries(task.submitted?.provenance ?? {});
  const spentBefore = Object.fromEntries(origins.map(([key, { seconds }]) => [key, seconds ?? 0]));
  if (task.submitted?.forecast) spentBefore[FORECAST] = task.submitted.forecast.seconds ?? 0;
  const isKnown = ([key]) => key === PROPOSES || key === FORECAST || sheet.questions.has(key);
  stopwatch = new Stopwatch(Object.entries(draft?.seconds ?? spentBefore).filter(isKnown));
  lastSaved = JSON.stringify(sheet.toDraft());
  // The copy that this browser kept may name a question that the server no longer knows.
  if (saver.unsent) saver.save({ ...sheet.toDraft(), seconds: stopwatch.read() });
  byId("blind").hidden = !task.blind;
  explainCues(task);
  byId("note").hidden = task.state !== "returned";
  byId("practice").hidden = !task.practice;
  if (task.practice) byId("practice").replaceChildren(...drawBanner(task));
  if (task.feedback) sheet.goTo(sheet.asked[0] ?? null);
  byId("finish").hidden = !task.editable && !task.feedback;
  byId("finish").textContent = task.feedback ? "Continue" : "Submit";
  byId("leave").hidden = Boolean(task.submitted || task.practice);
  byId("status").textContent = draft ? "Draft restored" : "";
  page.showPaper(task.paper);
  highlighter.load(passage);
  highlighter.makeRoomFor(marks());
  draw();
  if (task.feedback) byId("practice").scrollIntoView({ block: "nearest" });
}

/** Says why there is no paper. */
async function explainStop() {
  task = null;
  page.showScreen(null);
  page.clearProblem();
  try {
    const { stop } = await call("GET", `projects/${config.project}/standing/`);
    if (!stop) return page.showProblem("There is a paper for you now.", nextPaper);
    byId("stop-heading").textContent = stop.heading;
    byId("stop-message").textContent = stop.message;
    byId("stop-link").textContent = stop.link_text || "Back to the project";
    byId("stop-link").href = stop.link || projectPage;
    page.showScreen("finished");
    byId("stop-heading").focus();
  } catch (error) {
    page.showProblem(error.message, ["Try again", explainStop]);
  }
}

const isStop = ({ status, code }) => status === 403 && code;
const nextPaper = ["Next paper", () => location.assign(`${projectPage}annotate/`)];
const conflictRemedy = ({ code }) =>
  code === "taken" ? nextPaper : ["Reload", () => location.reload()];

function onSaved({ state }) {
  if (!task) return;
  byId("status").textContent = task.submitted ? "Saved, not yet submitted" : "Draft saved";
  if (state === "expired" || state === "skipped") {
    page.showProblem("This paper went to another worker while you were away.", nextPaper);
  } else if (!awaitsRetry) page.clearProblem();
}

function onSaveFailed(error) {
  if (isStop(error)) return explainStop();
  byId("status").textContent = "Not saved";
  if (error.status === 400) followQuestionnaire();
  if (error.status === 0 && awaitsRetry) return;
  page.showFailure(error, "Your answers are kept in this browser.", {
    conflict: conflictRemedy(error),
  });
}

async function send(action, body, retry) {
  if (isSending) return null;
  isSending = true;
  try {
    return await saver.finish(action, body);
  } catch (error) {
    if (isStop(error)) return explainStop().then(() => null);
    awaitsRetry = error.status !== 401;
    byId("status").textContent = "Not submitted";
    page.showFailure(error, "Your answers are kept.", { conflict: conflictRemedy(error), retry });
    if (error.status === 400) followQuestionnaire();
    return null;
  } finally {
    isSending = false;
  }
}

async function submit() {
  if (task.feedback) return location.assign(`${projectPage}annotate/`);
  if (!task.editable) return;
  const [first, ...others] = sheet.unfinished;
  if (first) {
    actions.goTo(first);
    const count = others.length ? `${others.length + 1} questions are` : "One question is";
    return page.toast(`${count} still to answer or confirm.`);
  }
  if (sheet.overfull) {
    actions.goTo(sheet.overfull);
    return page.toast(
      `This question now takes at most ${sheet.limitOf(sheet.overfull)}. Remove a span.`,
    );
  }
  const isAmendment = task.state === "submitted";
  const kind = task.practice?.kind;
  const next = !isAmendment && kind !== "tutorial";
  const body = { ...sheet.toSubmission(), seconds: stopwatch.read(), next };
  const receipt = await send("submit", body, submit);
  if (!receipt) return;
  if (isAmendment) return location.assign(`${projectPage}work/`);
  const ownPage = `${projectPage}work/${receipt.id}/`;
  if (!next) return location.assign(receipt.feedback ? ownPage : `${projectPage}annotate/`);
  if (!kind) submitted++;
  goOn(receipt.next);
  if (!kind) page.toast("Submitted. ", el("a", { href: ownPage }, "Look again"));
  else page.toast(receipt.next?.practice ? "Submitted." : "The test is over. Now the work begins.");
}

async function skip() {
  if (task.submitted || task.practice) return;
  const reason = await askReason("Why are you skipping this paper?", SKIP_REASONS);
  const receipt = reason && (await send("skip", { reason, next: true }, skip));
  if (receipt) goOn(receipt.next);
}

function goOn(next) {
  deafUntil = performance.now() + DEAF_MS;
  history.replaceState(null, "", `${projectPage}annotate/`);
  open(next);
  if (next) followQuestionnaire();
}

const lease = () => call("POST", `projects/${config.project}/next/`, {});

/** A model may finish while a worker is still reading. */
async function fetchLateSuggestions() {
  const waiting = task;
  const isUntouched = task?.state === "open" && !task.suggestions && saver.revision === 0;
  if (!isUntouched || task.blind || task.practice || document.hidden || isSending) return;
  const path = `assignments/${task.id}/suggestions/`;
  const suggestions = await call("POST", path, {}).catch(() => null);
  if (!suggestions || task !== waiting || task.suggestions) return;
  task.suggestions = suggestions;
  edit(() => {
    sheet.prefill(suggestions);
    sheet.goTo(sheet.state.active);
    return "The model’s suggestions have arrived.";
  });
}

async function start() {
  try {
    open(await (config.assignment ? call("GET", `assignments/${config.assignment}/`) : lease()));
    if (task?.feedback) deafUntil = performance.now() + DEAF_MS;
    if (wasEdited()) page.toast("A manager has changed the questions. Your answers are kept.");
  } catch (error) {
    if (isStop(error)) explainStop();
    else page.showProblem(error.message, ["Try again", start]);
  }
}

bindControls(highlighter, actions, {
  d: actions.nextBest,
  "Shift+d": actions.previousBest,
  y: actions.sayYes,
});
document.addEventListener("visibilitychange", () => {
  stopwatch?.switchTo(document.hidden ? null : sheet.state.active);
});
setInterval(fetchLateSuggestions, SUGGESTION_POLL_MS);
start();
