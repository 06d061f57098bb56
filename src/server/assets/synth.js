// A MIDI synthesizer that implements the subset of the <audio> element's interface that the player uses.
const lookaheadSeconds = 0.6;
const maxNotesPerTick = 160;
const drumProgram = -1;

// For each General MIDI family of eight programs: waveform, attack and decay in seconds, sustain level, filter cutoff ratio.
const families = [
  ["triangle", 0.004, 0.5, 0.1, 9], ["sine", 0.002, 0.3, 0, 9], ["square", 0.01, 1, 0.5, 3], ["sawtooth", 0.004, 0.35, 0.08, 4],
  ["sawtooth", 0.006, 0.4, 0.5, 4], ["sawtooth", 0.07, 1, 0.5, 4], ["sawtooth", 0.1, 1, 0.4, 3], ["sawtooth", 0.03, 0.5, 0.55, 5],
  ["square", 0.03, 0.5, 0.5, 4], ["triangle", 0.04, 1, 0.9, 3], ["square", 0.005, 0.5, 0.45, 7], ["triangle", 0.2, 1, 0.7, 3],
  ["triangle", 0.1, 1, 0.5, 4], ["sawtooth", 0.003, 0.2, 0, 6], ["sine", 0.002, 0.12, 0, 4], ["sine", 0.05, 0.2, 0, 2],
];

let context = null;
let noiseBuffer = null;

function startContext() {
  context = new AudioContext();
  noiseBuffer = context.createBuffer(1, context.sampleRate, context.sampleRate);
  noiseBuffer.getChannelData(0).forEach((_, i, samples) => { samples[i] = 2 * Math.random() - 1; });
}

function playSource(source, filter, output, { time, length, level, attack = 0.001, decay = length / 4, sustain = 0 }) {
  const envelope = new GainNode(context, { gain: 0 });
  const peak = time + Math.min(attack, length / 2);
  envelope.gain.setValueAtTime(0, time).linearRampToValueAtTime(level, peak);
  envelope.gain.setTargetAtTime(level * sustain, peak, decay).setTargetAtTime(0, time + length, 0.04);
  source.connect(new BiquadFilterNode(context, filter)).connect(envelope).connect(output);
  source.start(time);
  source.stop(time + length + 0.25);
}

function playDrum(output, time, key, level) {
  const playNoise = (frequency, length, gain) => playSource(new AudioBufferSourceNode(context, { buffer: noiseBuffer }),
    { type: "highpass", frequency }, output, { time, length, level: level * gain });
  const playPitchSweep = (frequency, length, endRatio) => {
    const source = new OscillatorNode(context, { frequency });
    source.frequency.setValueAtTime(frequency, time).exponentialRampToValueAtTime(frequency * endRatio, time + length / 2);
    playSource(source, { frequency: 4000 }, output, { time, length, level: 2.5 * level });
  };
  if (key <= 36) playPitchSweep(140, 0.3, 0.3);
  else if (key >= 38 && key <= 40) playNoise(900, 0.2, 1.4);
  else if ([42, 44, 54, 69, 70].includes(key)) playNoise(7000, 0.07, 0.6);
  else if ([46, 49, 51, 52, 53, 55, 57, 59].includes(key)) playNoise(5500, 0.6, 0.45);
  else if (key >= 41 && key <= 50) playPitchSweep(12 * key - 400, 0.3, 0.65);
  else playPitchSweep(key >= 60 && key <= 66 ? 1880 - 25 * key : 900, 0.08, 0.9);
}

function playNote(output, time, [, length, pitch, velocity, program]) {
  const level = 0.2 * (velocity / 127) ** 1.5;
  if (program === drumProgram) return playDrum(output, time, pitch, level);
  const [type, attack, decay, sustain, cutoffRatio] = families[program >> 3];
  const frequency = 440 * 2 ** ((pitch - 69) / 12);
  return playSource(new OscillatorNode(context, { type, frequency }), { frequency: Math.min(frequency * cutoffRatio, 12000) },
    output, { time, length: Math.min(Math.max(length, 0.05), 20), level, attack, decay, sustain });
}

export class Synth {
  // `notes` are [start, length, pitch, velocity, program], sorted by start.
  constructor(notes, duration) {
    Object.assign(this, { notes, duration, paused: true, position: 0 });
  }

  get currentTime() {
    return this.paused ? this.position : Math.min(this.duration, context.currentTime - this.origin);
  }

  set currentTime(seconds) {
    const playing = !this.paused;
    this.pause();
    this.position = seconds;
    if (playing) this.play();
  }

  async play() {
    if (!this.paused) return;
    if (!context) startContext();
    if (this.position >= this.duration) this.position = 0;
    this.output = new DynamicsCompressorNode(context);
    this.output.connect(context.destination);
    this.origin = context.currentTime - this.position;
    this.next = this.notes.filter(([start]) => start < this.position).length;
    this.paused = false;
    this.timer = setInterval(() => this.schedule(), 100);
    this.schedule();
    await context.resume();
  }

  pause() {
    if (this.paused) return;
    this.position = this.currentTime;
    this.paused = true;
    clearInterval(this.timer);
    this.output.disconnect();
  }

  schedule() {
    const horizon = this.currentTime + lookaheadSeconds;
    for (let scheduledCount = 0; this.next < this.notes.length && this.notes[this.next][0] < horizon; ++this.next) {
      const note = this.notes[this.next];
      if (scheduledCount++ < maxNotesPerTick) playNote(this.output, Math.max(this.origin + note[0], context.currentTime), note);
    }
    if (this.currentTime >= this.duration) this.pause();
  }
}
