// The detail panel of the selected song: its genres, label, explanation and similar songs.
import { fetchSongJson } from "./api.js";
import { $, formatCount, makeHint, setChildren, makeElement } from "./dom.js";
import { getTopGenre, makeChip, makeDot, getGenre, makePredictionBar, getCandidates, makeNameBlock, getTitle } from "./genres.js";
import { applyLabel, applyCandidateLabel } from "./labels.js";
import { loadSong } from "./player.js";
import { selectSong, getCurrentSong, on, state } from "./state.js";

// Debounces requests, so that none are sent for songs that are skipped while an arrow key is held.
const debounceMilliseconds = 150;

function drawPrediction(song) {
  const statusText = song.subgenres ? `sure only of ${getTopGenre(song)}` : { ok: "sure", unsure: "unsure" }[song.status];
  setChildren($("#verdict"), statusText && makeElement(song.status === "ok" ? "span.good" : "span.warn", {}, statusText));
  if (!getTopGenre(song)) {
    const description = song.status === "waiting" ? "Analysing…" : `No answer: ${song.message}.`;
    return setChildren($("#guesses"), makeElement(song.status === "error" ? "p.bad" : "p.faint", {}, description));
  }
  const choices = getCandidates(song).map((genre, rank) => {
    const onclick = () => (song.file ? showExplanation(song, genre.label) : applyCandidateLabel(rank));
    const title = song.file ? `Why ${genre.label}?` : `Label as ${genre.label}`;
    return makeElement("button.plain.choice", { onclick, title, "data-key": rank }, !song.file && makeElement("kbd", {}, `${rank + 1}`), makePredictionBar(genre));
  });
  return setChildren($("#guesses"), [...choices, song.message && makeHint(`Unsure, as ${song.message}.`)]);
}

function drawLabel(song) {
  const tag = song.tag ? `${song.tag_is_ours ? "the model wrote" : "tagged"} ${song.tag.join(" | ")}` : "no genre tag";
  $("#label-source").textContent = state.marked.size > 1 ? `for ${formatCount(state.marked.size, "song")}` : tag;
  setChildren($("#label-now"), [
    ...(song.label || []).map((genre) => makeChip(genre)),
    song.disputed && makeElement("small.warn", {}, "the model disagrees"),
    song.corrected && makeElement("button.plain", { onclick: () => applyLabel([]) }, "Remove correction"),
  ]);
}

function drawDetails(song) {
  $("#title").textContent = getTitle(song);
  $("#byline").textContent = [song.artist, song.album].filter(Boolean).join(" · ") || song.path;
  $("#heading").title = song.path;
  $("#labelling").hidden = Boolean(song.file);
  $("#why").hidden = !getTopGenre(song);
  $("#alike").hidden = Boolean(song.file) || !getTopGenre(song);
  drawPrediction(song);
  drawLabel(song);
}

const pending = new Map();

// Fills `element` with the rendered response, unless a newer request for the same element supersedes it.
function renderResponse(element, song, endpoint, render) {
  if (pending.has(element)) pending.get(element).abort();
  const controller = new AbortController();
  pending.set(element, controller);
  setChildren(element, makeHint("…"));
  setTimeout(async () => {
    const children = await fetchSongJson(song, endpoint, controller.signal).then(render, (error) => makeHint(`Not available: ${error.message}.`));
    if (!controller.signal.aborted) setChildren(element, children);
  }, debounceMilliseconds);
}

function showExplanation(song, genre) {
  $("#why-title").textContent = `Why ${genre}`;
  renderResponse($("#reasons"), song, `explain?genre=${encodeURIComponent(genre)}`, ({ reasons = [] }) => {
    const maxEffect = Math.max(...reasons.map(({ effect }) => Math.abs(effect)));
    const kept = [...reasons.filter(({ effect }) => effect > 0).slice(0, 5), ...reasons.filter(({ effect }) => effect < 0).slice(-2)];
    if (!kept.length) return makeHint("Nothing stands out.");
    return kept.map(({ words: description, reading, effect }) => {
      const side = `speaks ${effect > 0 ? "for" : "against"} ${genre}`;
      return makeElement("div.reason", { title: `${side}: ${effect.toFixed(2)} on the log-odds` },
        makeElement("span.name", {}, description, makeElement("small", {}, reading)),
        makeElement(effect > 0 ? "span.effect" : "span.effect.against", { "--size": Math.abs(effect) / maxEffect, role: "img", "aria-label": side }));
    });
  });
}

function showSimilar(song) {
  renderResponse($("#similar"), song, "similar?top=8", ({ songs }) => {
    if (!songs.length) return makeHint("There is no other song of this kind.");
    return songs.map((other) => makeElement("button.plain.neighbour", { onclick: () => selectSong(other.id) },
      makeDot(getGenre(other)), makeNameBlock(other), makeElement("span.tally.clip", {}, getGenre(other))));
  });
}

// Calls `work` if `values` differ from those of the previous call for `topic`.
const previousValues = new Map();
function runIfChanged(topic, values, work) {
  const key = JSON.stringify(values);
  if (previousValues.get(topic) !== key) work();
  previousValues.set(topic, key);
}

on("chosen songs", () => {
  const song = getCurrentSong();
  $("#no-song").hidden = Boolean(song);
  $("#details").hidden = !song;
  if (!song) return;
  runIfChanged("face", [song.id, song.revision, state.marked.size], () => drawDetails(song));
  const models = Object.values(state.status.models).map((model) => [model.file, model.songs]);
  runIfChanged("sound", [song.id, models], () => loadSong(song, debounceMilliseconds));
  if (!getTopGenre(song)) return;
  runIfChanged("reasons", [song.id, song.genres], () => showExplanation(song, getCandidates(song)[0].label));
  if (!song.file) runIfChanged("similar", [song.id, state.libraryIndex.number], () => showSimilar(song));
});
