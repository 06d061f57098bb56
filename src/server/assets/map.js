// The 2-D song map, with panning and zooming. Songs that the filter excludes are drawn faded.
import { $, setChildren, resetCanvas, redrawOnChange, getThemeColor } from "./dom.js";
import { makeChip, getColor, getGenre, neutralColor, makeNameBlock } from "./genres.js";
import { selectSong, on, state } from "./state.js";

const canvas = $("#map canvas");
const margin = 44;
const view = { zoom: 1, x: 0, y: 0 };
let points = []; // { song, x, y, shown }, with x and y from 0 to 1.
let names = [];
let stale = true;
let isFrameRequested = false;
let drag = null;

// Audio and MIDI features are not comparable, so each map gets a separate horizontal range.
function computePoints() {
  const maps = Object.values(state.libraryIndex.maps);
  const weight = (map) => Math.sqrt(map.ids.length);
  const total = maps.reduce((sum, map) => sum + weight(map), 0);
  const gap = 0.08;
  const shown = new Set(state.shown);
  let left = 0;
  points = maps.flatMap((map) => {
    const width = (1 - gap * (maps.length - 1)) * weight(map) / total;
    const height = weight(map) / Math.max(...maps.map(weight));
    const mapPoints = map.ids.map((id, i) => {
      const song = state.songs.get(id);
      return { song, x: left + width * map.x[i], y: 0.5 + height * (map.y[i] - 0.5), shown: shown.has(song) };
    });
    left += width + gap;
    return mapPoints.filter((point) => point.song);
  });
}

// Places each genre's name in the grid cell where its songs are densest.
function computeNamePositions() {
  const cells = new Map();
  for (const { song, x, y } of points.filter((point) => point.shown && getGenre(point.song))) {
    const key = `${Math.floor(7 * x)} ${Math.floor(7 * y)} ${getGenre(song)}`;
    const cell = cells.get(key) || { genre: getGenre(song), x: 0, y: 0, count: 0 };
    cells.set(key, { genre: cell.genre, x: cell.x + x, y: cell.y + y, count: cell.count + 1 });
  }
  const densest = new Map();
  for (const { genre, x, y, count } of [...cells.values()].sort((a, b) => b.count - a.count)) {
    if (count > 1 && !densest.has(genre)) densest.set(genre, { genre, x: x / count, y: y / count });
  }
  names = [...densest.values()];
}

function makeProjection() {
  const [width, height] = [canvas.clientWidth - 2 * margin, canvas.clientHeight - 2 * margin];
  return ({ x, y }) => [view.x + view.zoom * (margin + x * width), view.y + view.zoom * (margin + y * height)];
}

function drawNames(context, project) {
  Object.assign(context, { font: "600 13px system-ui, sans-serif", textAlign: "center", lineWidth: 4, lineJoin: "round" });
  Object.assign(context, { strokeStyle: getThemeColor("--paper"), fillStyle: getThemeColor("--ink") });
  const taken = [];
  for (const name of names) {
    const text = name.genre.slice(0, 28);
    const half = context.measureText(text).width / 2 + 4;
    const [x, y] = project(name);
    if (taken.some((other) => Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y) < 18)) continue;
    taken.push({ x, y, half });
    context.strokeText(text, x, y + 4);
    context.fillText(text, x, y + 4);
  }
}

function drawMap() {
  isFrameRequested = false;
  if ($("#map").hidden) return;
  if (stale) [computePoints, computeNamePositions].forEach((compute) => compute());
  stale = false;
  const { context, width, height } = resetCanvas(canvas);
  const project = makeProjection();
  const radius = Math.min(7, Math.max(0.8, 0.2 * Math.sqrt(width * height * view.zoom / (points.length + 1))));
  const traceCircle = (x, y, size) => {
    context.beginPath();
    context.arc(x, y, size, 0, 2 * Math.PI);
  };
  for (const shown of [false, true]) {
    context.globalAlpha = shown ? 0.85 : 0.12;
    for (const point of points) {
      const [x, y] = project(point);
      if (point.shown !== shown || x < -radius || y < -radius || x > width + radius || y > height + radius) continue;
      const genre = getGenre(point.song);
      const size = genre ? radius : 0.7 * radius;
      context.fillStyle = shown ? getColor(genre) : neutralColor;
      if (size < 2.5) context.fillRect(x - size, y - size, 2 * size, 2 * size);
      else context.fill(traceCircle(x, y, size));
    }
  }
  context.globalAlpha = 1;
  drawNames(context, project);
  const current = points.find((point) => point.song.id === state.current);
  if (current) {
    Object.assign(context, { strokeStyle: getThemeColor("--ink"), lineWidth: 2 });
    traceCircle(...project(current), radius + 5);
    context.stroke();
  }
  $("#map-words").textContent = points.length
    ? "Songs that sound alike lie together; grey ones have no sure genre. Drag to move, scroll to zoom."
    : "The map appears when some songs have been analysed.";
}

function redraw() {
  if (!isFrameRequested) requestAnimationFrame(drawMap);
  isFrameRequested = true;
}

function findPointAt({ offsetX, offsetY }) {
  const project = makeProjection();
  let [nearest, minDistance] = [null, 14];
  for (const point of points) {
    const [x, y] = project(point);
    const distance = point.shown ? Math.hypot(x - offsetX, y - offsetY) : Infinity;
    if (distance < minDistance) [nearest, minDistance] = [point, distance];
  }
  return nearest;
}

function panTo(x, y) {
  view.x = Math.min(0, Math.max(canvas.clientWidth * (1 - view.zoom), x));
  view.y = Math.min(0, Math.max(canvas.clientHeight * (1 - view.zoom), y));
  redraw();
}

function zoomAt(factor, x, y) {
  const change = Math.min(60, Math.max(1, view.zoom * factor)) / view.zoom;
  view.zoom *= change;
  panTo(x - (x - view.x) * change, y - (y - view.y) * change);
}

function showTooltip(event) {
  const point = findPointAt(event);
  const tip = $("#tip");
  tip.hidden = !point;
  canvas.classList.toggle("pointing", Boolean(point));
  if (!point) return;
  setChildren(tip, [makeNameBlock(point.song), getGenre(point.song) && makeChip(getGenre(point.song))]);
  tip.style.left = `${Math.min(event.offsetX + 14, canvas.clientWidth - tip.offsetWidth)}px`;
  tip.style.top = `${Math.min(event.offsetY + 14, canvas.clientHeight - tip.offsetHeight)}px`;
}

canvas.addEventListener("pointerdown", (event) => {
  drag = { x: event.offsetX, y: event.offsetY, from: { ...view }, moved: false };
  canvas.setPointerCapture(event.pointerId);
});
canvas.addEventListener("pointermove", (event) => {
  if (!drag) return showTooltip(event);
  const [x, y] = [event.offsetX - drag.x, event.offsetY - drag.y];
  drag.moved = drag.moved || Math.hypot(x, y) > 4;
  if (drag.moved) panTo(drag.from.x + x, drag.from.y + y);
});
canvas.addEventListener("pointerup", (event) => {
  const point = drag && !drag.moved && findPointAt(event);
  if (point) selectSong(point.song.id);
  drag = null;
});
canvas.addEventListener("pointerleave", () => { $("#tip").hidden = true; });
canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  zoomAt(Math.exp(-event.deltaY / 400), event.offsetX, event.offsetY);
}, { passive: false });
canvas.addEventListener("keydown", ({ key }) => {
  const current = points.find((point) => point.song.id === state.current) || { x: 0.5, y: 0.5 };
  if ("+=-".includes(key)) zoomAt(key === "-" ? 1 / 1.5 : 1.5, ...makeProjection()(current));
});

on("shown map", () => {
  stale = true;
  redraw();
});
on("chosen", redraw);
redrawOnChange(canvas, redraw);
