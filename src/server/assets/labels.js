// Applying labels to songs, and undoing them.
import { postJson } from "./api.js";
import { $, formatCount, setChildren, makeElement, showToast } from "./dom.js";
import { getCandidates, getTitle } from "./genres.js";
import { mergeSongs, selectSong, getCurrentSong, pinned, findIndex, notifySongsChanged, state } from "./state.js";

const history = [];  // For each labeling action, the previous state of its songs.
let lastGenres = null;
let queue = Promise.resolve();

// Serializes requests, so that rapid key presses take effect in order.
function enqueueRequest(work) {
  queue = queue.then(work).catch((error) => showToast(`Not saved: ${error.message}`));
}

async function saveLabels(ids, genres) {
  const { songs } = await postJson("labels", { ids, genres });
  mergeSongs(songs);
  notifySongsChanged();
}

export function applyLabel(genres) {
  const ids = [...state.marked].filter((id) => state.songs.has(id) && !state.songs.get(id).file);
  if (!ids.length) return;
  const subject = ids.length === 1 ? getTitle(state.songs.get(ids[0])) : formatCount(ids.length, "song");
  const last = state.shown.filter((song) => state.marked.has(song.id)).pop();
  if (last) ids.forEach((id) => pinned.add(id));
  enqueueRequest(async () => {
    const before = ids.map((id) => state.songs.get(id));
    await saveLabels(ids, genres);
    history.push(before);
    showToast(genres.length ? `${subject}: ${state.songs.get(ids[0]).label.join(" | ")}` : `${subject}: no correction`);
  });
  if (!genres.length) return;
  lastGenres = genres;
  const next = last && $("#map").hidden && state.shown[findIndex(last.id) + 1];
  if (next) selectSong(next.id);
}

export function applyCandidateLabel(rank) {
  const candidate = getCurrentSong() && getCandidates(getCurrentSong())[rank];
  if (candidate) applyLabel([candidate.label]);
}

export const repeatLastLabel = () => lastGenres && applyLabel(lastGenres);

export function undoLabel() {
  enqueueRequest(async () => {
    const before = history[history.length - 1];
    if (!before) return showToast("There is no label to undo.");
    const serializeCorrection = (song) => JSON.stringify(song.corrected ? song.label : []);
    for (const genres of new Set(before.map(serializeCorrection))) {
      await saveLabels(before.filter((song) => serializeCorrection(song) === genres).map((song) => song.id), JSON.parse(genres));
    }
    history.pop();
    selectSong(before[0].id);
    return showToast("Label undone.");
  });
}

const input = $("#label");

input.addEventListener("focus", () => {
  const userGenres = new Set([...state.songs.values()].flatMap((song) => song.label || []));
  const model = state.status.models[getCurrentSong().kind || "audio"];
  const known = [...new Set([...[...userGenres].sort(), ...model.genres])];
  setChildren($("#known"), known.map((value) => makeElement("option", { value })));
});
input.addEventListener("keydown", ({ key, isComposing }) => {
  if (isComposing || (key !== "Enter" && key !== "Escape")) return;
  // A suggestion selected with Enter is written to the field only after this event.
  setTimeout(() => {
    if (key === "Enter" && input.value.trim()) applyLabel([input.value]);
    input.value = "";
    $($("#map").hidden ? "#list" : "#map canvas").focus();
  });
});
