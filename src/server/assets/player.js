// Plays the selected song: directly, as WAV from the server if the browser cannot decode it, or on the synthesizer.
import { fetchSongJson, fetchSongResponse } from "./api.js";
import { $, formatTime, showToast } from "./dom.js";
import { followPlayhead, showChords, showOutline, showSections } from "./strip.js";
import { Synth } from "./synth.js";

const audio = $("audio");
let playbackSource = null;  // The audio element or a Synth, once it is ready to play.
let duration = 0;
let shouldPlay = false;  // Whether playback is requested. It carries over to the next song.
let loading = new AbortController();
let loadedSong = null;
let frame = 0;

function updatePlayhead() {
  cancelAnimationFrame(frame);
  const seconds = playbackSource ? playbackSource.currentTime : 0;
  if (playbackSource && playbackSource.paused) shouldPlay = false;
  $("#play").classList.toggle("playing", shouldPlay);
  $("#play").setAttribute("aria-label", shouldPlay ? "Pause" : "Play");
  $("#time").textContent = formatTime(seconds);
  $("#length").textContent = duration ? formatTime(duration) : "";
  Object.assign($("#seek"), { max: duration, value: seconds }).setAttribute("aria-valuetext", formatTime(seconds));
  $("#strip").style.setProperty("--at", `${duration ? Math.min(100, 100 * seconds / duration) : 0}%`);
  followPlayhead(seconds);
  if (playbackSource && shouldPlay) frame = requestAnimationFrame(updatePlayhead);
}

function applyPlayState() {
  if (playbackSource && shouldPlay) playbackSource.play().catch(updatePlayhead);
  if (playbackSource && !shouldPlay) playbackSource.pause();
  updatePlayhead();
}

export function togglePlayback() {
  shouldPlay = !shouldPlay && !$("#player").hidden && !$("#play").disabled;
  applyPlayState();
}

function seek(seconds) {
  if (playbackSource) playbackSource.currentTime = Math.max(0, Math.min(seconds, duration));
  updatePlayhead();
}

export const skipSeconds = (seconds) => playbackSource && seek(playbackSource.currentTime + seconds);

// Resolves to whether the browser can play `source`.
function tryAudio(source) {
  URL.revokeObjectURL(audio.src);
  audio.src = source instanceof Blob ? URL.createObjectURL(source) : source;
  return new Promise((resolve) => {
    audio.onloadeddata = () => resolve(true);
    audio.onerror = () => resolve(false);
  });
}

async function createPlaybackSource(song, outline, signal) {
  if (song.kind !== "midi" && await tryAudio(song.file || `api/songs/${song.id}/file`)) return audio;
  const { notes, duration: length } = await outline;
  if (notes) return new Synth(notes, length);
  const wave = await (await fetchSongResponse(song, "wav", signal)).blob();
  if (!signal.aborted && await tryAudio(wave)) return audio;
  throw new Error("this browser cannot play it");
}

function fetchPlayerData(song, signal) {
  const unlessAborted = (work) => (value) => signal.aborted || updatePlayhead(work(value));
  const outline = fetchSongJson(song, "outline", signal);
  outline.then(unlessAborted((result) => {
    duration = result.duration;
    showOutline(result);
  }), () => {});
  createPlaybackSource(song, outline, signal).then(unlessAborted((found) => {
    playbackSource = found;
    duration = duration || (Number.isFinite(playbackSource.duration) ? playbackSource.duration : 0);
    applyPlayState();
  }), unlessAborted((error) => {
    if (shouldPlay) showToast(`Cannot play: ${error.message}.`);
    shouldPlay = false;
    $("#play").disabled = true;
  }));
  fetchSongJson(song, "sheet", signal).then(
    unlessAborted((sheet) => showChords(sheet, "No chords were detected.")),
    unlessAborted(() => showChords({})));
}

let timelineRequest = new AbortController();

function fetchTimeline(song, signal) {
  fetchSongJson(song, "timeline?top=1", signal).then(({ sections }) => [sections], (error) => [[], `No timeline: ${error.message}.`])
    .then((found) => signal.aborted || updatePlayhead(showSections(...found)));
}

// If `song` is already loaded, only its timeline is reloaded, because the model may have changed.
export function loadSong(song, delay) {
  const scheduleFetch = (work, { signal }) => setTimeout(() => signal.aborted || work(song, signal), delay);
  timelineRequest.abort();
  timelineRequest = new AbortController();
  if (!loadedSong || loadedSong.id !== song.id) {
    loading.abort();
    loading = new AbortController();
    if (playbackSource) playbackSource.pause();
    [loadedSong, playbackSource, duration] = [song, null, 0];
    $("#player").hidden = $("#play").disabled = false;
    showOutline(null);
    showSections([], "Analysing…");
    showChords({});
    updatePlayhead();
    scheduleFetch(fetchPlayerData, loading);
  }
  scheduleFetch(fetchTimeline, timelineRequest);
}

$("#play").addEventListener("click", togglePlayback);
$("#seek").addEventListener("input", ({ target }) => seek(Number(target.value)));
$("#player").addEventListener("click", ({ target }) => target.dataset.start && seek(Number(target.dataset.start)));

// Media keys control the audio element directly.
audio.addEventListener("play", () => {
  if (playbackSource !== audio) return audio.pause();
  shouldPlay = !audio.paused;
  return updatePlayhead();
});
