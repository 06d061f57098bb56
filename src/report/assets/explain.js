// Pattern playback and search.
const secondsPerBeat = 0.5;
const initialCardCount = 8;
let audioContext = null;
let outputNode = null;

// Starts `source` at `time` with an exponentially decaying envelope.
function playSource(source, lastNode, time, seconds, level) {
  const envelope = audioContext.createGain();
  envelope.gain.setValueAtTime(level, time);
  envelope.gain.exponentialRampToValueAtTime(0.001, time + seconds);
  lastNode.connect(envelope).connect(outputNode);
  source.start(time);
  source.stop(time + seconds);
}

function playTone(time, frequency, seconds, pitchRatio) {
  const source = audioContext.createOscillator();
  source.type = "triangle";
  source.frequency.setValueAtTime(frequency, time);
  source.frequency.exponentialRampToValueAtTime(frequency * pitchRatio, time + seconds);
  playSource(source, source, time, seconds, pitchRatio < 1 ? 0.5 : 0.2);
}

function playNoise(time, cutoffFrequency, seconds) {
  const source = audioContext.createBufferSource();
  const { sampleRate } = audioContext;
  source.buffer = audioContext.createBuffer(1, Math.ceil(sampleRate * seconds), sampleRate);
  source.buffer.getChannelData(0).forEach((_, i, samples) => { samples[i] = 2 * Math.random() - 1; });
  const filter = audioContext.createBiquadFilter();
  filter.type = "highpass";
  filter.frequency.value = cutoffFrequency;
  playSource(source, source.connect(filter), time, seconds, 0.3);
}

// `key` is a General MIDI percussion key.
function playDrum(time, key) {
  if (key === 35 || key === 36) playTone(time, 130, 0.3, 0.3);
  else if ([38, 39, 40].includes(key)) playNoise(time, 1000, 0.2);
  else if ([42, 44, 54, 69, 70].includes(key)) playNoise(time, 7000, 0.07);
  else if ([46, 49, 51, 52, 53, 55, 57, 59].includes(key)) playNoise(time, 5000, 0.6);
  else if (key > 40 && key <= 50) playTone(time, 90 + 14 * (key - 41), 0.3, 0.6);
  else if (key >= 60 && key <= 66) playTone(time, 380 - 25 * (key - 60), 0.15, 0.9);
  else playTone(time, 900, 0.06, 0.9);
}

function playPattern(button) {
  audioContext = audioContext || new AudioContext();
  if (outputNode) outputNode.disconnect();
  outputNode = audioContext.createDynamicsCompressor();
  outputNode.connect(audioContext.destination);
  for (const [beat, pitch] of JSON.parse(button.dataset.notes)) {
    const time = audioContext.currentTime + 0.05 + beat * secondsPerBeat;
    if (button.dataset.sound === "drums") playDrum(time, pitch);
    else playTone(time, 440 * 2 ** ((pitch - 69) / 12), 0.7, 1);
  }
}

const search = document.getElementById("search");

function showCards() {
  const terms = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  let totalMatches = 0;
  for (const section of document.querySelectorAll(".patterns")) {
    const limit = section.dataset.open ? Infinity : initialCardCount;
    let matches = 0;
    for (const card of section.querySelectorAll(".card")) {
      const text = `${card.dataset.search} ${card.querySelector("div").textContent}`.toLowerCase();
      card.hidden = !terms.every((term) => text.includes(term)) || ++matches > limit;
    }
    section.hidden = matches === 0;
    const moreButton = section.querySelector("[data-all]");
    moreButton.hidden = matches <= limit;
    moreButton.textContent = `Show all ${matches}`;
    totalMatches += matches;
  }
  document.getElementById("found").textContent = `${totalMatches} found`;
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-notes]")) playPattern(target);
  if (!target.matches("[data-all]")) return;
  target.closest("section").dataset.open = "yes";
  showCards();
});

if (search) {
  search.addEventListener("input", showCards);
  showCards();
}
