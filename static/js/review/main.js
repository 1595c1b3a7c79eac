// The review page: joins the board, the text, the list of answers and the server.
import { call } from "../api.js";
import { byId, pageData } from "../dom.js";
import { questionColours } from "../palette.js";
import { Highlighter } from "../text/highlighter.js";
import { Passage } from "../text/passage.js";
import { bindControls } from "../workspace/keys.js";
import { questionText } from "../workspace/names.js";
import * as page from "../workspace/page.js";
import { reloadIfEdited, wasEdited } from "../workspace/questionnaire.js";
import { askReason } from "../workspace/reason.js";
import { Board } from "./board.js";
import { ConsensusBoard, hasConsensus } from "./consensus.js";
import { marksOf, speaker } from "./marks.js";
import { drawQuestions } from "./panel.js";

const REASONS = [
  "Does not answer the question",
  "Too short",
  "Too long",
  "Another answer is better",
];
const RETURN_REASONS = [...REASONS.slice(0, 3), "Please read the abstract again"];

const config = pageData();
const reviewPath = `projects/${config.project}/review/`;
const colours = questionColours(config.questionnaire.questions);
const passedOver = [];
let waiting = config.waiting;
let task, board, passage, isSending;

const highlighter = new Highlighter(byId("passage"), {
  select: (span) => edit(() => board.mark(span)),
  resize: (span) => judge(() => board.resize(span)),
  pick: ({ entry, index }) => move(() => board.goTo(entry, index)),
  say: page.say,
});

const actions = {
  confirm: () => (board.active ? judge(() => board.accept()) : save()),
  goTo: (entry) => move(() => board.goTo(entry)),
  step: (direction) => move(() => board.step(direction)),
  nextSpan: () => move(() => board.focusNextSpan()),
  moveEdge(edge, step) {
    const span = board.focusedSpan;
    if (span && !board.active.consensus)
      judge(() => board.resize(passage.withEdgeMoved(span, edge, step)));
  },
  remove: () => board.active?.consensus || judge(() => board.remove()),
  removeSpan: (index) => judge(() => board.remove(index)),
  setStatus: (status) => edit(() => board.setStatus(status)),
  toggleTick: (index) => board.types[index] && edit(() => board.toggleTick(board.types[index])),
  reject() {
    const what = board.active?.isConsensus ? "are all of these answers" : "is this answer";
    decideWithReason("rejected", `Why ${what} rejected?`, REASONS);
  },
  sendBack() {
    if (board.active?.isConsensus) page.toast("Choose the worker to send it back to (J).");
    else if (board.active?.imported) page.toast("An imported answer has no worker to go back to.");
    else decideWithReason("returned", "What should the worker look at?", RETURN_REASONS);
  },
  acceptUnflagged: () => move(() => board.acceptUnflagged()),
  validate() {
    if (isSending || !(board instanceof ConsensusBoard)) return;
    if (board.undecided.length) actions.acceptUnflagged();
    save();
  },
  undo: () => move(() => board.undo()),
  redo: () => move(() => board.redo()),
  finish: save,
  leave() {
    passedOver.push(task.number);
    send();
  },
};

function move(action) {
  if (isSending) return;
  const complaint = action();
  if (complaint) page.toast(complaint);
  if (highlighter.selection) highlighter.clearSelection(); // It paints every mark again.
  draw();
}

function judge(action) {
  if (!board.active) page.toast("Choose an answer first.");
  else if (board.active.own) page.toast("Nobody validates their own work.");
  else move(action);
}

const edit = (action) => judge(() => (board.startEditing(), action()));

async function decideWithReason(verdict, heading, choices) {
  if (!board.active?.value || board.active.own) return;
  const reason = await askReason(heading, choices);
  if (reason) judge(() => board.decide(verdict, reason));
}

function draw() {
  const { active, undecided } = board;
  const steps = board.entries.filter(({ consensus }) => !consensus);
  highlighter.show(marksOf(board, colours), colours.get(active?.key) ?? "colour-none");
  page.showSteps(drawQuestions({ board, passage, colours }, actions));
  if (active) {
    const count = `${steps.indexOf(active.consensus ?? active) + 1} of ${steps.length}`;
    page.showPrompt(colours.get(active.key), count, questionText(board, active.key));
  } else page.showPrompt(null, "All decided", "Ready to save (Enter).");
  highlighter.reveal(".active.focused", ".active");
  page.say(
    board.focusedSpan ? `${speaker(board, active)}: ${passage.quote(board.focusedSpan)}` : "",
  );
  byId("progress").value = 1 - undecided.length / Math.max(1, steps.length);
  byId("finish").classList.toggle("primary", !undecided.length);
  byId("undo").disabled = !board.canUndo;
}

function open(next) {
  task = next;
  page.clearProblem();
  byId("tally").textContent = `${Math.max(waiting, 0).toLocaleString("en")} waiting`;
  board = task && new (hasConsensus(task) ? ConsensusBoard : Board)(config.questionnaire, task);
  if (!task) return page.showScreen("finished");
  document.body.classList.toggle("with-consensus", hasConsensus(task));
  byId("audit").hidden = !task.consensus?.audit;
  passage = new Passage(task);
  page.showPaper(task.paper);
  highlighter.load(passage);
  highlighter.makeRoomFor(marksOf(board, colours));
  draw();
}

/** Runs one exchange with the server at a time, and offers `retry` if it fails. */
async function exchange(talk, retry) {
  if (isSending) return;
  isSending = true;
  try {
    await talk();
  } catch (error) {
    const conflict = ["Reload", () => ((board = null), location.reload())];
    page.showFailure(error, "", { conflict, retry });
  } finally {
    isSending = false;
  }
}

const fetchNext = () => call("POST", `${reviewPath}next/`, { passed_over: passedOver });

function save() {
  const { undecided } = board;
  if (!undecided.length) return send();
  actions.goTo(undecided[0]);
  page.toast(`Still to decide: ${undecided.length}.`);
}

/** Stores the decisions made so far, and goes on. */
function send() {
  const verdicts = board.toVerdicts();
  const consensus = task.consensus?.token;
  exchange(async () => {
    if (verdicts.length)
      await call("POST", `${reviewPath}${task.number}/`, { verdicts, consensus });
    if (config.paper) {
      board = null;
      return location.assign(`/projects/${config.project}/papers/${config.paper}/`);
    }
    const isFinished = !board.undecided.length;
    const next = await fetchNext();
    if (isFinished) waiting--;
    open(next);
    if (verdicts.length) page.toast("Verdicts saved.");
    reloadIfEdited(config, () => !board?.canUndo);
  }, send);
}

function start() {
  const fetchFirst = config.paper ? () => call("GET", `${reviewPath}${config.paper}/`) : fetchNext;
  exchange(async () => open(await fetchFirst()), start);
}

bindControls(highlighter, actions, {
  a: () => judge(() => board.accept()),
  "Shift+a": actions.acceptUnflagged,
  v: actions.validate,
  r: actions.reject,
  b: actions.sendBack,
});
if (wasEdited()) page.toast("A manager has changed the questions.");
window.addEventListener("beforeunload", (event) => board?.canUndo && event.preventDefault());
start();
