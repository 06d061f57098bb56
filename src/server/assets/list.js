// The virtualized song list. Only the visible rows exist in the DOM.
import { $, formatCount, setChildren, formatNumber, redrawOnChange, makeElement } from "./dom.js";
import { getTopGenre, makeChip, makePredictionBar, makeNameBlock, makeStatusLabel } from "./genres.js";
import { selectSong, on, findIndex, state } from "./state.js";

const rowHeight = 48;
const overscanRows = 6;
const list = $("#list");

export const countVisibleRows = () => Math.max(1, Math.floor(list.clientHeight / rowHeight));

function makeLabelCell(song) {
  const label = song.label && makeChip(song.label[0], song.label.join(" | "));
  if (song.corrected) label.classList.add("corrected");
  return makeElement("span.clip.for-library", {}, label);
}

function makeRow(song, index) {
  const element = makeElement(song.id === state.current ? "div.row.current" : "div.row", {
    id: `song-${song.id}`,
    role: "option",
    "data-id": song.id,
    "aria-selected": state.marked.has(song.id),
    "aria-posinset": index + 1,
    "aria-setsize": state.shown.length,
  }, makeNameBlock(song), makeLabelCell(song), getTopGenre(song) ? makePredictionBar(song.genres[0], song.status) : makeStatusLabel(song));
  element.style.top = `${index * rowHeight}px`;
  return element;
}

// An unchanged row keeps its element, so that a scan does not interrupt a click or a screen reader.
function drawRows() {
  $("#rows").style.height = `${state.shown.length * rowHeight}px`;
  const first = Math.max(0, Math.floor(list.scrollTop / rowHeight) - overscanRows);
  const rows = state.shown.slice(first, first + countVisibleRows() + 2 * overscanRows).map((song, i) => makeRow(song, first + i));
  const kept = rows.map((fresh) => {
    const old = document.getElementById(fresh.id);
    return old && old.isEqualNode(fresh) ? old : fresh;
  });
  for (const old of [...$("#rows").children]) if (!kept.includes(old)) old.remove();
  kept.forEach((element, i) => {
    if ($("#rows").children[i] !== element) $("#rows").insertBefore(element, $("#rows").children[i] || null);
  });
  if ($("#rows .current")) list.setAttribute("aria-activedescendant", `song-${state.current}`);
  else list.removeAttribute("aria-activedescendant");
}

function getEmptyMessage() {
  const library = state.status && state.status.library;
  if (!library || state.shown.length) return "";
  if (library.songs > 0 && state.songs.size > 0) return "No song matches.";
  return library.task || library.songs > 0 ? "Looking for music…" : "This directory contains no audio or MIDI files.";
}

function drawCaptions() {
  const marked = state.marked.size > 1 ? `, ${formatNumber(state.marked.size)} chosen` : "";
  $("#count").textContent = formatCount(state.shown.length, "song") + marked;
  setChildren($("#nothing"), getEmptyMessage());
  $("#nothing").hidden = !getEmptyMessage();
}

export function scrollToCurrent() {
  const top = findIndex(state.current) * rowHeight;
  const margin = countVisibleRows() > 4 ? rowHeight : 0;
  if (top >= 0) list.scrollTop = Math.min(top - margin, Math.max(list.scrollTop, top + rowHeight + margin - list.clientHeight));
  drawRows();
}

let lastFilter = "";

on("shown", () => {
  const filter = JSON.stringify(state.filter);
  drawRows();
  if (filter !== lastFilter) list.scrollTop = Math.max(0, findIndex(state.current) - 2) * rowHeight;
  lastFilter = filter;
});
on("chosen", scrollToCurrent);
on("shown chosen status", drawCaptions);
redrawOnChange(list, drawRows);
list.addEventListener("scroll", drawRows);
list.addEventListener("click", ({ target, shiftKey, ctrlKey, metaKey }) => {
  const element = target.closest(".row");
  if (element) selectSong(element.dataset.id, shiftKey ? "range" : ctrlKey || metaKey ? "toggle" : "only");
});
