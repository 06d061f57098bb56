// The timeline strip: waveform, genre sections and chords, which follow the playhead and seek on click.
import { $, formatTime, setChildren, resetCanvas, redrawOnChange, makeElement, formatPercent } from "./dom.js";
import { getTopGenre, getColor, neutralColor } from "./genres.js";

const canvas = $("#strip canvas");
let outline = null;
let sections = [];
let chords = [];

function getColorAt(seconds) {
  const section = sections.find(({ end }) => seconds < end);
  return section ? getColor(getTopGenre(section)) : neutralColor;
}

function drawLevels({ context, width, height }, { levels, duration }) {
  const bars = Math.floor(width / 3);
  const heights = Array.from({ length: bars }, (_, bar) => {
    const first = Math.floor(bar * levels.length / bars);
    return Math.max(...levels.slice(first, Math.max(first + 1, Math.floor((bar + 1) * levels.length / bars))));
  });
  const maxLevel = Math.max(0.01, ...heights);
  heights.forEach((level, bar) => {
    const size = Math.max(1, (height - 6) * level / maxLevel);
    context.fillStyle = getColorAt(duration * bar / bars);
    context.fillRect(bar * width / bars, (height - size) / 2, 2, size);
  });
}

function drawNotes({ context, width, height }, { notes, duration }) {
  const pitches = [...new Set(notes.map((note) => note[2]))];
  const [lowest, highest] = [Math.min(...pitches), Math.max(...pitches)];
  for (const [start, length, pitch, velocity, program] of notes) {
    context.fillStyle = program < 0 ? neutralColor : getColorAt(start);
    context.globalAlpha = 0.35 + velocity / 200;
    const y = 2 + (height - 7) * (highest - pitch) / (highest - lowest || 1);
    context.fillRect(width * start / duration, y, Math.max(1, width * length / duration - 1), 2);
  }
}

function drawOutline() {
  const surface = resetCanvas(canvas);
  if (outline) (outline.notes ? drawNotes : drawLevels)(surface, outline);
}

export function showOutline(data) {
  outline = data;
  drawOutline();
}

// `note` is shown instead of the buttons while there are no sections.
export function showSections(data, note = "") {
  sections = data;
  setChildren($("#sections"), !sections.length ? makeElement("span.clip", {}, note) : sections.map((section) => {
    const genre = getTopGenre(section);
    const text = genre ? `${genre}${section.status === "unsure" ? "?" : ""}` : section.status.replace("-", " ");
    const title = `${formatTime(section.start)} ${text} ${genre ? formatPercent(section.genres[0].probability) : ""}`;
    const attributes = { title, "data-start": section.start, "--length": section.end - section.start, "--colour": getColor(genre) };
    return makeElement("button.clip", attributes, text);
  }));
  drawOutline();
}

export function showChords(sheet, note = "") {
  chords = sheet.key ? sheet.chords : [];
  $("#key").textContent = sheet.key || "";
  setChildren($("#chords"), !chords.length ? note : chords.map(({ start, end, chord }) => (
    makeElement("button", { title: formatTime(start), tabindex: -1, "data-start": start, "--length": Math.min(end - start, 8) }, chord))));
}

// Marks the button of the interval that contains `seconds`. Returns it if it was not marked before.
function markCurrentInterval(lane, intervals, seconds) {
  const index = intervals.findIndex(({ end }) => seconds < end);
  const button = intervals.length ? lane.children[index < 0 ? intervals.length - 1 : index] : null;
  const before = lane.querySelector("[aria-current]");
  if (!button || button === before) return null;
  if (before) before.removeAttribute("aria-current");
  button.setAttribute("aria-current", "true");
  return button;
}

function scrollToCurrentChord() {
  const chord = $("#chords [aria-current]");
  if (chord) $("#chords").scrollLeft = chord.offsetLeft - $("#chords").clientWidth / 3;
}

export function followPlayhead(seconds) {
  const adjustedSeconds = seconds + 0.01;  // A seek may land slightly before an interval's start.
  markCurrentInterval($("#sections"), sections, adjustedSeconds);
  const chord = markCurrentInterval($("#chords"), chords, adjustedSeconds);
  if (!chord) return;
  for (const other of $("#chords").querySelectorAll("[tabindex='0']")) other.tabIndex = -1;
  chord.tabIndex = 0;
  scrollToCurrentChord();
}

redrawOnChange(canvas, drawOutline);
redrawOnChange($("#chords"), scrollToCurrentChord);
