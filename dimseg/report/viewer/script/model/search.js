// Finding words and phrases.

import { bisect } from "../lists.js";
import { fold } from "../text.js";

/** @import { Transcript } from "./transcript.js" */

/** @type {WeakMap<Transcript, {text: string, words: Word[], ends: number[]}>} */
const indexes = new WeakMap();
/** @type {Map<string, string>} */
const folded = new Map();

/**
 * The ids of the words of each match, in order. Whole words are looked for first, and parts of
 * words only if there are none. A phrase lies within one turn.
 * @param {Transcript} transcript
 * @param {string} query
 */
export function search(transcript, query) {
  const wanted = fold(query);
  if (!wanted) {
    const marked = transcript.words.filter(({ text }) => text.includes(query.trim()));
    return marked.map(({ id }) => [id]);
  }
  const { text, words, ends } = indexOf(transcript);
  const margin = text.includes(` ${wanted} `) ? " " : "";
  const pattern = margin + wanted + margin;
  const matches = [];
  for (let at = text.indexOf(pattern); at >= 0; at = text.indexOf(pattern, at + wanted.length)) {
    const start = at + margin.length;
    const first = bisect(ends, (end) => end > start);
    const final = bisect(ends, (end) => end >= start + wanted.length);
    if (matches.at(-1)?.[0] === words[first].id) continue;
    matches.push(words.slice(first, final + 1).map(({ id }) => id));
  }
  return matches.sort((a, b) => a[0] - b[0]);
}

/**
 * All the text as search compares it, and where each word ends in it.
 * @param {Transcript} transcript
 */
function indexOf(transcript) {
  const known = indexes.get(transcript);
  if (known) return known;
  const index = { text: "", words: /** @type {Word[]} */ ([]), ends: /** @type {number[]} */ ([]) };
  for (const block of transcript.blocks) {
    if (block.beginsTurn) index.text += " \n";
    for (const word of block.words) {
      if (!folded.has(word.text)) folded.set(word.text, fold(word.text));
      if (!folded.get(word.text) || word.absent === "standIn") continue;
      index.text += ` ${folded.get(word.text)}`;
      index.words.push(word);
      index.ends.push(index.text.length);
    }
  }
  index.text += " ";
  indexes.set(transcript, index);
  return index;
}
