// Display of genres and songs, shared by all views.
import { makeElement, formatPercent } from "./dom.js";

const palette = ["#3f8cf0", "#e8a020", "#1fb0a0", "#e5566d", "#8f6cf0", "#7cb530", "#e06cc4", "#ee7a35",
  "#35b8e0", "#c9bb2a", "#3fa05c", "#a8835a"];
const colorByGenre = new Map();
export const neutralColor = "#8e8c99";

export const normalizeText = (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

// Assigns the most distinct colors to `genres`. Any other genre gets the next color when it is first drawn.
export function assignColors(genres) {
  colorByGenre.clear();
  genres.forEach((genre) => getColor(genre));
}

export function getColor(genre) {
  if (!genre) return neutralColor;
  if (!colorByGenre.has(genre)) {
    const key = normalizeText(genre);
    const number = new Set(colorByGenre.values()).size;
    const color = colorByGenre.get(key) || palette[number] || `hsl(${(number * 137.5) % 360} 55% ${[66, 45, 56][number % 3]}%)`;
    colorByGenre.set(key, color).set(genre, color);
  }
  return colorByGenre.get(genre);
}

export const getTitle = (song) => song.title || song.path.split("/").pop().replace(/\.\w+$/, "");
export const getTopGenre = (song) => (song.genres && song.genres.length ? song.genres[0].label : "");

// Maps a lowercase genre to the user's spelling.
export const spellings = new Map();

// Returns the user's label, or else the model's prediction if it is confident.
export function getGenre(song) {
  if (song.label) return song.label[0];
  return song.status === "ok" ? spellings.get(getTopGenre(song).toLowerCase()) || getTopGenre(song) : "";
}

// Returns the choices for the keys 1 to 5: the model's leaf genres, even if only their parent is confident.
export const getCandidates = (song) => (song.subgenres || song.genres || []).slice(0, 5);

export const makeDot = (genre) => makeElement("span.dot", { "--colour": getColor(genre) });
export const makeChip = (genre, text = genre) => makeElement("span.chip.clip", { "--colour": getColor(genre), title: genre }, text);

export function makePredictionBar({ label, probability }, status) {
  return makeElement(status === "unsure" ? "span.guess.unsure" : "span.guess", {},
    makeElement("span.clip", {}, status === "unsure" ? `${label}?` : label),
    makeElement("span", {}, formatPercent(probability)),
    makeElement("span.meter", { "--colour": getColor(label), "--share": formatPercent(probability) }));
}

export function makeNameBlock(song) {
  const directory = song.path.split("/").slice(0, -1).join(" / ");
  return makeElement("span.name", {}, makeElement("span.clip", {}, getTitle(song)), makeElement("small.clip", {}, song.artist || directory));
}

const statusLabels = {
  waiting: "not analysed yet",
  silent: "silent",
  "too-short": "too short",
  "not-music": "not music",
  "not-applicable": "no answer",
  error: "cannot be read",
};

export const makeStatusLabel = (song) => makeElement(song.status === "error" ? "span.bad.clip" : "span.faint.clip", {}, statusLabels[song.status]);
