// The dialog that previews, writes and undoes genre tags.
import { getJson } from "./api.js";
import { $, formatCount, makeHint, setChildren, formatNumber, makeElement } from "./dom.js";
import { makeChip } from "./genres.js";
import { state } from "./state.js";
import { runTask } from "./sync.js";

const rowsPerPage = 300;
const [write, undo, scope] = [$("#tags-write"), $("#tags-undo"), $("#tags-scope")];
let plan = null;
let busy = false;
let undoArmed = false;

const isChange = ({ outcome }) => ["would-write", "written", "restored", "confirmed"].includes(outcome);
const makeGenresCell = (genres) => makeElement("td", {}, ...(genres.length ? genres.map((genre) => makeChip(genre)) : [makeElement("span.faint", {}, "none")]));

function makeResultRow(song) {
  const after = isChange(song) ? makeGenresCell(song.after) : makeElement(song.outcome === "failed" ? "td.bad" : "td.warn", {}, song.reason || song.outcome);
  if (song.corrected && isChange(song)) after.firstChild.classList.add("corrected");
  return makeElement("tr", {}, makeElement("td", {}, song.path), makeGenresCell(song.before), after);
}

// Sorts failures first, then changes that replace a genre.
function showSongs(songs, count = rowsPerPage) {
  const getSortRank = (song) => (!isChange(song) ? 0 : song.before.length ? 1 : 2);
  const rows = [...songs].sort((a, b) => getSortRank(a) - getSortRank(b)).slice(0, count).map(makeResultRow);
  const head = makeElement("tr", {}, ...["File", "Before", "After"].map((title) => makeElement("th", { scope: "col" }, title)));
  const more = makeElement("button", { onclick: () => showSongs(songs, 4 * count) }, `Show more of ${formatNumber(songs.length)}`);
  setChildren($("#tags-body"), songs.length ? [makeElement("table", {}, makeElement("thead", {}, head), makeElement("tbody", {}, ...rows)), songs.length > count && more] : []);
}

function formatPreviewSummary(changes) {
  if (!changes.length) return "There is nothing to write. Corrections are written, and sure answers where a song has no label and no genre tag. MIDI files have no genre tag.";
  const correctedCount = changes.filter((song) => song.corrected).length;
  const { library, models } = state.status;
  return [
    `${formatCount(changes.length, "file")} would change: ${formatNumber(correctedCount)} by your corrections, ${formatNumber(changes.length - correctedCount)} by the ${models.audio.file ? "" : "bundled "}model's sure answers.`,
    "Only the genre changes, and it can be undone.",
    [...state.songs.values()].some((song) => song.status === "waiting") && library.task ? "Songs not analysed yet are left out." : "",
  ].join(" ");
}

function formatSummary(task, songs) {
  const changes = songs.filter(isChange);
  const rest = songs.length > changes.length ? ` ${formatCount(songs.length - changes.length, "file")} left as before.` : "";
  if (task === "preview") return formatPreviewSummary(changes) + rest;
  if (task === "write") return `Wrote ${formatCount(changes.length, "file")}.${rest}`;
  return songs.length ? `Restored ${formatCount(changes.length, "file")}.${rest}` : "There was nothing to undo.";
}

async function runTagTask(route, progressText) {
  busy = write.disabled = undo.disabled = scope.disabled = true;
  undoArmed = false;
  undo.textContent = "Undo written tags";
  write.textContent = "Write";
  setChildren($("#tags-summary"), progressText);
  setChildren($("#tags-body"), makeElement("progress", { "aria-label": progressText }));
  try {
    await runTask(route);
    const { task, number, songs } = await getJson("tags");
    const count = songs.filter(isChange).length;
    plan = number;
    write.disabled = task !== "preview" || count === 0;
    if (!write.disabled) write.textContent = `Write ${formatCount(count, "file")}`;
    setChildren($("#tags-summary"), formatSummary(task, songs));
    showSongs(songs);
  } catch (error) {
    setChildren($("#tags-summary"), makeElement("span.bad", {}, `That did not work: ${error.message}.`));
    setChildren($("#tags-body"), makeHint("Close this and open it again for a new preview."));
  }
  busy = undo.disabled = scope.disabled = false;
  if (!$("#tags-dialog").contains(document.activeElement)) $("#tags-dialog [data-close]").focus();
}

const previewTags = () => runTagTask(`tags/preview?scope=${scope.value}`, "Looking at the files…");

$("#tags").addEventListener("click", () => {
  $("#tags-dialog").showModal();
  if (!busy) previewTags();
});
scope.addEventListener("change", previewTags);
write.addEventListener("click", () => runTagTask(`tags/write?plan=${plan}`, "Writing…"));
undo.addEventListener("click", () => {
  if (undoArmed) return runTagTask("tags/undo", "Restoring…");
  undoArmed = true;
  undo.textContent = "Yes, undo them all";
  return setChildren($("#tags-summary"), "This puts back the genres that genrekit has replaced or filled in anywhere in this directory, also on other days.");
});
