// The page's state. Views subscribe to the events "status", "songs", "shown", "map" and "chosen".
import { getTopGenre, normalizeText, getGenre, spellings, getTitle } from "./genres.js";

export const state = {
  status: null,
  songs: new Map(),  // Keyed by id. An uploaded song has a `file`.
  libraryIndex: { number: -1, maps: {}, worth_labelling: [] },
  filter: { view: "all", genre: null, words: "", order: "path" },
  shown: [],
  current: null,  // The id of the focused song.
  marked: new Set(),  // The ids of the selected songs, to which a label applies.
};

const events = new EventTarget();
export const on = (names, listener) => names.split(" ").forEach((name) => events.addEventListener(name, listener));
export const emitEvent = (name) => events.dispatchEvent(new Event(name));
export const getCurrentSong = () => state.songs.get(state.current);

let rankToLabel = new Map();
let ordered = [];  // All songs in the last sort order, so that sorting after a small change takes one pass.
let anchor = null;

// Newly labeled songs stay visible until the filter changes, so that the list does not shift during keyboard labeling.
export const pinned = new Set();

export const views = {
  all: { name: "All songs", has: (song) => !song.file, always: true },
  next: { name: "Label these next", has: (song) => !song.label && rankToLabel.has(song.id) },
  unlabelled: { name: "No label", has: (song) => !song.label && !song.file },
  unsure: { name: "Unsure", has: (song) => song.status === "unsure" && !song.label && !song.file },
  disputed: { name: "Model disagrees", has: (song) => song.disputed },
  corrected: { name: "Corrected by you", has: (song) => song.corrected },
  ours: { name: "Tagged by the model", has: (song) => song.tag_is_ours },
  problems: { name: "No answer", has: (song) => !song.file && song.status !== "waiting" && !getTopGenre(song) },
  dropped: { name: "Dropped in", has: (song) => song.file },
};

const compare = (a, b) => (a < b ? -1 : a > b ? 1 : 0);
const getConfidence = (song, fallback) => (getTopGenre(song) ? song.genres[0].probability : fallback);
const orders = {
  path: () => 0,
  artist: (a, b) => compare(a.artistKey, b.artistKey),
  doubt: (a, b) => getConfidence(a, 2) - getConfidence(b, 2),
  trust: (a, b) => getConfidence(b, -1) - getConfidence(a, -1),
};

export function applyFilter() {
  const { view, genre, words, order } = state.filter;
  const searchTerms = normalizeText(words).split(/\s+/).filter(Boolean);
  const hasGenre = (song) => genre === null || getGenre(song) === genre || (song.label || []).includes(genre);
  const matchesFilter = (song) => views[view].has(song) && hasGenre(song) && searchTerms.every((word) => song.text.includes(word));
  const rank = (song) => rankToLabel.get(song.id) || 0;
  const first = view === "next" && order === "path" ? (a, b) => rank(a) - rank(b) : orders[order];
  ordered = ordered.map((song) => (song.replaced ? state.songs.get(song.id) : song));
  ordered.sort((a, b) => first(a, b) || compare(a.path, b.path));
  state.shown = ordered.filter((song) => pinned.has(song.id) || matchesFilter(song));
  emitEvent("shown");
}

export function setFilter(change) {
  Object.assign(state.filter, change);
  pinned.clear();
  state.marked = new Set(state.current ? [state.current] : []);
  applyFilter();
}

// Merges new and updated songs into the state, and returns whether there were any.
export function mergeSongs(songs) {
  const updated = songs.filter(({ id, revision }) => !state.songs.has(id) || state.songs.get(id).revision < revision);
  for (const song of updated) {
    for (const genre of song.label || []) spellings.set(genre.toLowerCase(), genre);
    song.text = normalizeText([song.path, getTitle(song), song.artist, song.album, song.label, getGenre(song)].join(" "));
    song.artistKey = normalizeText(song.artist || "\uffff");
    song.replaced = false;
    if (state.songs.has(song.id)) state.songs.get(song.id).replaced = true;
    else ordered.push(song);
    state.songs.set(song.id, song);
  }
  return updated.length > 0;
}

export function clearLibrary() {
  ordered = [...state.songs.values()].filter((song) => song.file);
  state.songs = new Map(ordered.map((song) => [song.id, song]));
  state.libraryIndex.number = -1;
}

export function notifySongsChanged() {
  applyFilter();
  emitEvent("songs");
}

export function setLibraryIndex(libraryIndex) {
  state.libraryIndex = libraryIndex;
  rankToLabel = new Map(libraryIndex.worth_labelling.map((id, rank) => [id, rank]));
  notifySongsChanged();
  emitEvent("map");
}

export const findIndex = (id) => state.shown.findIndex((song) => song.id === id);

// `mode` is "only", "range" (from the last song selected alone) or "toggle".
export function selectSong(id, mode = "only") {
  state.current = id;
  if (mode === "range" && findIndex(anchor) >= 0) {
    const [from, to] = [findIndex(anchor), findIndex(id)].sort((a, b) => a - b);
    state.marked = new Set(state.shown.slice(from, to + 1).map((song) => song.id));
  } else if (mode === "toggle") {
    if (!state.marked.delete(id)) state.marked.add(id);
  } else {
    state.marked = new Set([id]);
    anchor = id;
  }
  emitEvent("chosen");
}

export function moveSelection(distance, mode) {
  const index = Math.max(0, Math.min(state.shown.length - 1, findIndex(state.current) + distance));
  if (state.shown.length) selectSong(state.shown[index].id, mode);
}
