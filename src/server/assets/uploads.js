// Files that are dropped or opened. Each request uploads the file again, because the server does not store it.
import { fetchSongJson } from "./api.js";
import { $, formatNumber } from "./dom.js";
import { mergeSongs, selectSong, setFilter, notifySongsChanged, state } from "./state.js";

let uploadCount = 0;

async function predictUpload(song) {
  const limit = state.status.largest_upload;
  if (song.file.size > limit) throw new Error(`is larger than the limit of ${formatNumber(limit / 2 ** 20)} MB; see --max-upload`);
  return fetchSongJson(song, "predict");
}

async function addUploads(files) {
  const songs = [...files].map((file) => ({ id: `dropped-${++uploadCount}`, path: file.name, file, status: "waiting", revision: 0 }));
  if (!songs.length || !state.status) return;
  mergeSongs(songs);
  document.body.classList.remove("empty");
  $("#search").value = "";
  setFilter({ view: "dropped", genre: null, words: "" });
  selectSong(songs[0].id);
  $("#list").focus();
  for (const song of songs) {
    const prediction = await predictUpload(song).catch(({ message }) => ({ status: "error", message }));
    mergeSongs([{ ...song, ...prediction, path: song.path, revision: 1 }]);
    notifySongsChanged();
  }
}

for (const button of [$("#open"), $("#drop")]) button.addEventListener("click", () => $("#files").click());
$("#files").addEventListener("change", ({ target }) => {
  addUploads(target.files);
  target.value = "";
});

addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  $("#veil").hidden = false;
});
addEventListener("dragleave", ({ relatedTarget }) => { $("#veil").hidden = $("#veil").hidden || !relatedTarget; });
addEventListener("drop", (event) => {
  event.preventDefault();
  $("#veil").hidden = true;
  addUploads(event.dataTransfer.files);
});
