"use strict";
// Plays a segment's parts one after another, from short clips that are decoded when first needed.

const player = {
  context: null,
  decoded: new Map(),
  playing: [],
  request: 0,

  clip(name) {
    const holder = document.getElementById(`clip-${name}`);
    if (holder && !this.decoded.has(name)) {
      const bytes = Uint8Array.from(atob(holder.textContent), (character) => character.charCodeAt(0));
      this.decoded.set(name, this.context.decodeAudioData(bytes.buffer));
    }
    return this.decoded.get(name);
  },

  pieces(dialogue, parts, clipSeconds) {
    const found = [];
    for (const [start, end] of parts) {
      for (let number = Math.floor(start / clipSeconds); number * clipSeconds < end; number++) {
        const [name, opening] = [`${dialogue}-${number}`, number * clipSeconds];
        const from = Math.max(start, opening);
        const length = Math.min(end, opening + clipSeconds) - from;
        if (document.getElementById(`clip-${name}`)) found.push({ name, offset: from - opening, length });
      }
    }
    return found;
  },

  async play(pieces) {
    this.stop();
    if (!pieces.length) return;
    this.context ??= new AudioContext();
    const request = this.request;
    const buffers = await Promise.all(pieces.map(({ name }) => this.clip(name)));
    if (request !== this.request) return;
    let when = this.context.currentTime + 0.03;
    this.playing = pieces.map(({ offset, length }, index) => {
      const source = new AudioBufferSourceNode(this.context, { buffer: buffers[index] });
      source.connect(this.context.destination);
      source.start(when, offset, length);
      when += length;
      return source;
    });
  },

  stop() {
    this.request++;
    this.playing.splice(0).forEach((source) => source.stop());
  },
};
