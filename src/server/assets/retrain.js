// The dialog that retrains the model on the user's labels, and reports its precision and coverage.
import { $, formatCount, makeHint, setChildren, formatNumber, makeElement, formatPercent } from "./dom.js";
import { makeChip } from "./genres.js";
import { state } from "./state.js";
import { runTask } from "./sync.js";

const body = $("#retrain-body");
const kindChoice = $("#retrain-kind");
const startButton = $("#retrain-start");
const maxChipCount = 60;
let running = false;

const getLabeledSongs = (kind) => [...state.songs.values()].filter((song) => song.label && song.kind === kind);
const quoteForShell = (path) => (/^[\w./-]+$/.test(path) ? path : `'${path.replace(/'/g, "'\\''")}'`);

const makeCoverageSummary = ({ coverage, trust }) => makeElement("p", {}, coverage !== null && makeElement("strong.figure", {}, formatPercent(coverage)), trust);

function showPlan() {
  const songs = getLabeledSongs(kindChoice.value);
  const counts = new Map();
  for (const genre of songs.flatMap((song) => song.label)) counts.set(genre, (counts.get(genre) || 0) + 1);
  const model = state.status.models[kindChoice.value];
  const currentCoverage = model.file && model.coverage !== null ? ` Yours now tags ${formatPercent(model.coverage)} at ${formatPercent(model.precision)} precision.` : "";
  startButton.disabled = counts.size < 2;
  startButton.hidden = false;
  setChildren(body, [
    makeElement("p", {}, counts.size < 2
      ? "Label some songs of at least two genres first: choose a song, then press 1 to 5, or L to type a genre."
      : `A new model will learn ${formatCount(counts.size, "genre")} from your ${formatCount(songs.length, "labelled song")}.${currentCoverage}`),
    makeElement("div.chips", {}, ...[...counts].sort((a, b) => b[1] - a[1]).slice(0, maxChipCount).map(([genre, count]) => makeChip(genre, `${genre} ${formatNumber(count)}`))),
    makeHint("Genres with very few songs are left out, and so are tags that a model wrote and you have not confirmed."),
  ]);
}

function setRunning(isRunning) {
  running = startButton.disabled = kindChoice.disabled = isRunning;
}

async function retrain() {
  const kind = kindChoice.value;
  setRunning(true);
  setChildren(body, [makeElement("p", {}, "Learning…"), makeElement("progress", { "aria-label": "Learning" })]);
  try {
    const { models, notes } = await runTask(`retrain?kind=${kind}`);
    const model = models[kind];
    startButton.hidden = true;
    setChildren(body, [
      makeCoverageSummary(model),
      makeElement("p", {}, `It learned ${formatCount(model.genres.length, "genre")} from ${formatCount(model.songs, "song")}, and now answers on this page. On the command line:`),
      makeElement("code", {}, `genrekit predict --model ${quoteForShell(model.file)} FILE`),
      ...notes.slice(0, 5).map((note) => makeHint(`Note: ${note}.`)),
    ]);
  } catch (error) {
    setChildren(body, makeElement("p.bad", {}, `Nothing was learned: ${error.message}.`));
  }
  setRunning(false);
  if (!$("#retrain-dialog").open) $("#retrain-dialog").showModal();
  $("#retrain-dialog [data-close]").focus();
}

$("#retrain").addEventListener("click", () => {
  if (!running) {
    const [audio, midi] = [getLabeledSongs("audio").length, getLabeledSongs("midi").length];
    kindChoice.value = midi > audio ? "midi" : "audio";
    kindChoice.hidden = !audio || !midi;
    showPlan();
  }
  $("#retrain-dialog").showModal();
});
kindChoice.addEventListener("change", showPlan);
startButton.addEventListener("click", retrain);
