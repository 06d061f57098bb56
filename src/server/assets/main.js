// The page layout and the keyboard shortcuts.
import { $, formatNumber, showToast } from "./dom.js";
import "./filters.js";
import { applyLabel, repeatLastLabel, applyCandidateLabel, undoLabel } from "./labels.js";
import { scrollToCurrent, countVisibleRows } from "./list.js";
import "./map.js";
import { skipSeconds, togglePlayback } from "./player.js";
import "./retrain.js";
import "./song.js";
import { getCurrentSong, on, state, moveSelection } from "./state.js";
import { pollServer, runTask } from "./sync.js";
import "./tags.js";
import "./uploads.js";

const shownMessages = new Set();

function showActivity({ task, last_scan: scan }) {
  $("#activity").hidden = !task;
  if (task) {
    const { stage, done, total } = task;
    $("#stage").textContent = total > 1 ? `${stage} ${formatNumber(done)} of ${formatNumber(total)}` : `${stage}…`;
    if (total > 1) $("#activity progress").value = done / total;
    else $("#activity progress").removeAttribute("value");
  }
  const newMessages = scan ? [scan.error && `The scan stopped: ${scan.error}`, ...scan.notes].filter((message) => message && !shownMessages.has(message)) : [];
  newMessages.forEach((message) => shownMessages.add(message));
  if (newMessages.length) showToast(newMessages[0]);
}

on("status", () => {
  const { library } = state.status;
  document.body.classList.remove("starting");
  document.body.classList.toggle("library", Boolean(library));
  document.body.classList.toggle("empty", !library && state.songs.size === 0);
  if (!library) return;
  $("#folder").textContent = $("#folder").title = library.folder;
  document.title = `${library.folder.split("/").pop()} · genrekit`;
  showActivity(library);
});

function showView(view) {
  $("#map").hidden = view !== "map";
  $("#list").hidden = $("#columns").hidden = view === "map";
  $("#show-map").setAttribute("aria-pressed", view === "map");
  $("#show-list").setAttribute("aria-pressed", view === "list");
  scrollToCurrent();
}

const focusSongs = () => $($("#map").hidden ? "#list" : "#map canvas").focus({ preventScroll: true });

function moveFocusedSong(distance, { shiftKey }) {
  moveSelection(distance, shiftKey ? "range" : "only");
  focusSongs();
}

const keys = {
  ArrowDown: (event) => moveFocusedSong(1, event),
  ArrowUp: (event) => moveFocusedSong(-1, event),
  PageDown: (event) => moveFocusedSong(countVisibleRows(), event),
  PageUp: (event) => moveFocusedSong(-countVisibleRows(), event),
  Home: (event) => moveFocusedSong(-Infinity, event),
  End: (event) => moveFocusedSong(Infinity, event),
  ArrowLeft: () => skipSeconds(-10),
  ArrowRight: () => skipSeconds(10),
  " ": togglePlayback,
  "?": () => $("#help-dialog").showModal(),
};

const libraryKeys = {
  ...Object.fromEntries([1, 2, 3, 4, 5].map((digit) => [digit, () => applyCandidateLabel(digit - 1)])),
  l: () => getCurrentSong() && $("#label").focus(),
  ".": repeatLastLabel,
  Delete: () => applyLabel([]),
  Backspace: () => applyLabel([]),
  z: undoLabel,
  "/": () => $("#search").focus(),
  m: () => focusSongs(showView($("#map").hidden ? "map" : "list")),
};

addEventListener("keydown", (event) => {
  const { target } = event;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (event.ctrlKey || event.metaKey || event.altKey || $("dialog[open]")) return;
  const leavesSearch = target === $("#search") && (key === "ArrowDown" || key === "Enter");
  if (target.matches("select, input:not([type=range])") && !leavesSearch) return;
  if (key === " " && target.matches("button")) return;
  if ((key === "Home" || key === "End") && target === $("#seek")) return;
  const action = leavesSearch ? keys.ArrowDown : keys[key] || (document.body.matches(".library") && libraryKeys[key]);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || /^(Arrow|Page)/.test(key)) action(event);
});

// Move the focus after a button click, so that Space toggles playback instead of pressing the button again.
addEventListener("click", ({ target, detail }) => {
  if (detail > 0 && target.closest("main button, #player button")) focusSongs();
  if (target.matches("[data-close]")) target.closest("dialog").close();
});

$("#list").addEventListener("dblclick", togglePlayback);
$("#show-list").addEventListener("click", () => showView("list"));
$("#show-map").addEventListener("click", () => showView("map"));
$("#help").addEventListener("click", keys["?"]);
$("#rescan").addEventListener("click", () => runTask("scan").catch((error) => showToast(error.message)));
pollServer();
