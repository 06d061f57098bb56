// Lists the songs of a confusion matrix cell, and shows a tooltip for the nearest marker of a projection.
const { genres, tested, mapped, trials } = JSON.parse(document.getElementById("songs").textContent);
const PAGE_SIZE = 300;
const HOVER_RADIUS = 10;

const formatLabels = (labels) => labels.map((label) => genres[label]).join(", ");

function appendElement(parent, tag, text = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  return element;
}

function addActivationListener(element, action) {
  element.setAttribute("tabindex", "0");
  element.addEventListener("click", action);
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    action();
  });
}

/** Most confident first. A wrong prediction counts against the song's first genre. */
function findCellSongs(result, row, column) {
  const isInCell = (song) => {
    const truth = tested.truth[song];
    const best = result.chosen[song].length > 0 ? result.chosen[song][0] : genres.length;
    return best === column && (truth.includes(best) ? best : truth[0]) === row;
  };
  return [...tested.names.keys()].filter(isInCell).sort((a, b) => result.percent[b] - result.percent[a]);
}

function showCellDialog(number, row, column) {
  const result = trials[number];
  const remaining = findCellSongs(result, row, column);
  const dialog = appendElement(document.body, "dialog");
  const form = appendElement(dialog, "form");
  form.method = "dialog";
  appendElement(form, "button", "Close");
  const predicted = column < genres.length ? `as ${genres[column]}` : "with no answer";
  appendElement(dialog, "h3", `${result.title}: ${genres[row]} ${predicted} (${remaining.length})`);
  const table = appendElement(dialog, "table");
  const addRow = (tag, cells) => {
    const line = appendElement(table, "tr");
    cells.forEach((cell) => appendElement(line, tag, cell));
  };
  addRow("th", ["song", "labelled", "answered", "probability"]);
  const moreButton = appendElement(dialog, "button", "More");
  moreButton.onclick = () => {
    for (const song of remaining.splice(0, PAGE_SIZE)) {
      const chosen = result.chosen[song];
      const probability = chosen.length > 0 ? `${result.percent[song]}%` : "";
      addRow("td", [tested.names[song], formatLabels(tested.truth[song]), formatLabels(chosen), probability]);
    }
    moreButton.hidden = remaining.length === 0;
  };
  moreButton.onclick();
  dialog.onclose = () => dialog.remove();
  dialog.showModal();
}

/** Each marker of a path begins with "M" and its center. */
function parseMarkers(path) {
  const songs = path.dataset.songs.split(" ").map(Number);
  return path.getAttribute("d").split("M").slice(1).map((commands, i) => {
    const [x, y] = commands.split(" ", 2).map(parseFloat);
    return { x, y, song: songs[i], series: path.dataset.series };
  });
}

function addMapListeners(svg, tooltip) {
  svg.classList.add("map");
  const markers = [...svg.querySelectorAll("[data-songs]")].flatMap(parseMarkers);
  let isolatedSeries = null;
  const isShown = (series) => isolatedSeries === null || series === isolatedSeries;
  for (const entry of svg.querySelectorAll("g[data-series]")) {
    addActivationListener(entry, () => {
      isolatedSeries = isolatedSeries === entry.dataset.series ? null : entry.dataset.series;
      for (const part of svg.querySelectorAll("[data-series]")) {
        part.classList.toggle("dimmed", !isShown(part.dataset.series));
      }
    });
  }
  svg.addEventListener("mousemove", (event) => {
    const pointer = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    let nearest = { distance: HOVER_RADIUS };
    for (const { x, y, song, series } of markers) {
      const distance = Math.hypot(x - pointer.x, y - pointer.y);
      if (distance < nearest.distance && isShown(series)) nearest = { distance, song };
    }
    tooltip.hidden = nearest.song === undefined;
    if (tooltip.hidden) return;
    tooltip.textContent = `${mapped.names[nearest.song]} (${formatLabels(mapped.truth[nearest.song])})`;
    tooltip.style.left = `${Math.min(event.clientX + 12, innerWidth - 340)}px`;
    tooltip.style.top = `${event.clientY + 16}px`;
  });
  svg.addEventListener("mouseleave", () => (tooltip.hidden = true));
}

for (const cell of document.querySelectorAll("[data-cell]")) {
  addActivationListener(cell, () => showCellDialog(...cell.dataset.cell.split(" ").map(Number)));
}
const tooltip = Object.assign(appendElement(document.body, "div"), { id: "tip", hidden: true });
for (const svg of document.querySelectorAll("svg")) {
  if (svg.querySelector("[data-songs]")) addMapListeners(svg, tooltip);
}
