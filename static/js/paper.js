// A paper's or a draft's page: its abstract, with answers marked and attention shaded.
import { byId, pageData } from "./dom.js";
import { questionColours, shortName } from "./palette.js";
import { Canvas } from "./text/canvas.js";
import { Passage } from "./text/passage.js";

const data = pageData();
const colours = questionColours(data.questionnaire.questions);
const marks = data.answers.flatMap(({ question, spans }) =>
  spans.map((span) => ({ ...span, colour: colours.get(question), label: shortName(question) })),
);
const canvas = new Canvas(byId("passage"));
canvas.load(new Passage(data));
canvas.makeRoomFor(marks);
const shades = JSON.parse(byId("attention-marks")?.textContent ?? "[]");
canvas.paint([...shades, ...marks]);
