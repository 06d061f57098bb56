// Polls the server and synchronizes the page's state.
import { getJson, postJson } from "./api.js";
import { $ } from "./dom.js";
import { assignColors } from "./genres.js";
import { mergeSongs, clearLibrary, setLibraryIndex, notifySongsChanged, state, emitEvent } from "./state.js";

const pageSize = 5000;
let generation = null;
let revision = 0;
let coloredGenres = "";
let pollNow = () => {};

function updateColors({ audio, midi }) {
  const { genres } = midi.file && !audio.file ? midi : audio;
  if (genres.join("|") !== coloredGenres) assignColors(genres);
  coloredGenres = genres.join("|");
}

function resetLibrary(library) {
  generation = library.generation;
  revision = 0;
  clearLibrary();
}

function applyChanges(changes) {
  revision = changes.revision;
  if (mergeSongs(changes.songs)) notifySongsChanged();
}

async function fetchChanges(library) {
  if (library.generation !== generation) resetLibrary(library);
  while (revision < library.revision) {
    const changes = await getJson(`songs?since=${revision}&limit=${pageSize}`);
    if (changes.generation !== generation) return;
    applyChanges(changes);
  }
  if (library.map !== state.libraryIndex.number) setLibraryIndex(await getJson("map"));
}

export async function pollServer() {
  for (;;) {
    let isPollRequested = false;
    pollNow = () => { isPollRequested = true; };
    let delay = 2500;
    try {
      state.status = await getJson("status");
      const { library, models } = state.status;
      updateColors(models);
      emitEvent("status");
      if (library) await fetchChanges(library);
      if (library && library.task) delay = library.task.name === "scan" ? 600 : 150;
      $("#offline").hidden = true;
    } catch (error) {
      $("#offline").hidden = false;
    }
    await new Promise((resolve) => {
      pollNow = resolve;
      setTimeout(resolve, isPollRequested ? 0 : delay);
    });
  }
}

// Starts a task, and returns its report when it finishes. Throws if it fails.
export async function runTask(route) {
  const { task } = await postJson(route);
  pollNow();
  for (let delay = 30; task !== null; delay = Math.min(2 * delay, 400)) {
    await new Promise((resolve) => setTimeout(resolve, delay));
    const status = await getJson("status");
    const last = status.library.last_task;
    if (last && last.number === task) {
      pollNow();
      if (last.error) throw new Error(last.error);
      return { ...last, models: status.models };
    }
    if (!status.library.task || (last && last.number > task)) throw new Error(`the server no longer reports task ${task}`);
  }
  return null;
}
