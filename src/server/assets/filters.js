// The view and genre filters, the search field and the sort order.
import { $, setChildren, formatNumber, makeElement } from "./dom.js";
import { makeDot, getGenre } from "./genres.js";
import { on, setFilter, state, views } from "./state.js";

const maxGenreCount = 300;

function makeFilterEntry(key, pressed, change, count, ...content) {
  const attributes = { "data-key": key, "aria-pressed": pressed, onclick: () => setFilter(change) };
  return makeElement("li", {}, makeElement("button.plain", attributes, ...content, makeElement("span.tally", {}, formatNumber(count))));
}

function drawFilters() {
  const songs = [...state.songs.values()];
  const { filter } = state;
  setChildren($("#views"), Object.entries(views).map(([view, { name, has, always }]) => {
    const count = songs.filter(has).length;
    const pressed = filter.view === view;
    return (count > 0 || always || pressed) && makeFilterEntry(view, pressed, { view, genre: null }, count, name);
  }));

  const counts = new Map(filter.genre === null ? [] : [[filter.genre, 0]]);
  for (const song of songs.filter(views[filter.view].has)) {
    for (const genre of song.label || [getGenre(song)]) if (genre) counts.set(genre, (counts.get(genre) || 0) + 1);
  }
  const mostFrequent = [...counts].sort((a, b) => b[1] - a[1]).slice(0, maxGenreCount);
  setChildren($("#genres"), mostFrequent.sort((a, b) => a[0].localeCompare(b[0])).map(([genre, count]) => {
    const pressed = filter.genre === genre;
    return makeFilterEntry(genre, pressed, { genre: pressed ? null : genre }, count, makeDot(genre), makeElement("span.clip", { title: genre }, genre));
  }));
  $("nav h2").hidden = mostFrequent.length === 0;
}

on("shown", drawFilters);
$("#search").addEventListener("input", ({ target }) => setFilter({ words: target.value }));
$("#order").addEventListener("change", ({ target }) => setFilter({ order: target.value }));
