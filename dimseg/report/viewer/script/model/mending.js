// The corrections to words. Each is called inside Draft.edit.

import { ascending } from "../lists.js";
import { onWords, removeSegment } from "./edits.js";

/** @import { Draft } from "./draft.js" */

const VOCAL_EVENT = /^<[\p{L}-]+>$/u;

/**
 * No text removes the word. Several words share its time, and are in all its segments.
 * @param {Draft} draft
 * @param {Word} word
 * @param {string} text
 */
export function mendWord(draft, word, text) {
  if (text === word.text) return;
  const texts = text.split(/\s+/).filter(Boolean);
  if (!texts.length) {
    removeWord(draft, word);
    return;
  }
  const staysVocal = word.marks.includes("vocal") && !VOCAL_EVENT.test(word.text);
  const pieces = texts.length === 1 ? [word] : splitWord(draft, word, texts.length);
  for (const [index, piece] of pieces.entries()) {
    const isVocal = VOCAL_EVENT.test(texts[index]) || staysVocal;
    const marks = piece.marks.filter((mark) => mark !== "vocal");
    draft.putWord({
      ...piece,
      text: texts[index],
      marks: isVocal ? [...marks, "vocal"] : marks,
      absent: undefined,
      variant: texts[index] === word.variant ? undefined : word.variant,
    });
  }
  for (const segment of pieces.length > 1 ? holding(draft, [word.id]) : []) {
    draft.put({ ...segment, words: ascending([...segment.words, ...pieces.map(({ id }) => id)]) });
  }
}

/**
 * A segment that holds only these words goes with them. Any other loses them.
 * @param {Draft} draft
 * @param {number[]} ids
 * @param {string} speaker
 */
export function changeSpeaker(draft, ids, speaker) {
  if (draft.word(ids[0]).speaker === speaker) return;
  for (const id of ids) draft.putWord({ ...draft.word(id), speaker });
  for (const segment of holding(draft, ids).filter(({ side }) => side === 0)) {
    const rest = segment.words.filter((id) => !ids.includes(id));
    draft.put(rest.length ? onWords(draft, segment, rest) : { ...segment, speaker });
  }
}

/**
 * @param {Draft} draft
 * @param {number[]} ids
 */
function holding(draft, ids) {
  const wanted = new Set(ids);
  return [...draft.segments.values()].filter(({ words }) => words.some((id) => wanted.has(id)));
}

/**
 * @param {Draft} draft
 * @param {Word} word
 */
function removeWord(draft, word) {
  const segments = holding(draft, [word.id]);
  for (const { key } of segments.filter(({ side }) => side === 0)) {
    const segment = /** @type {Segment} */ (draft.segments.get(key));
    const words = segment.words.filter((id) => id !== word.id);
    if (words.length) draft.put({ ...segment, words });
    else removeSegment(draft, segment);
  }
  if (segments.some(({ side }) => side === 1)) draft.putWord({ ...word, absent: "second" });
  else draft.removeWord(word);
}

/**
 * @param {Draft} draft
 * @param {Word} word
 * @param {number} count
 * @returns {Word[]}
 */
function splitWord(draft, word, count) {
  let nextId = Math.floor(word.id) + 1;
  for (const id of draft.words.keys()) if (id > word.id && id < nextId) nextId = id;
  const { start, end } = word;
  /** @param {number} index */
  const timeAt = (index) =>
    start === null || end === null || index === count
      ? end
      : start + ((end - start) * index) / count;
  /** @type {Mark[]} */
  const edges = word.marks.includes("estimated") ? word.marks : ["start_given", "end_given"];
  /** Only the times between the pieces are made up. @type {(index: number) => Mark[]} */
  const timeMarks = (index) => [
    "estimated",
    ...edges.filter((mark) => mark === "start_given" && index === 0),
    ...edges.filter((mark) => mark === "end_given" && index === count - 1),
  ];
  return Array.from({ length: count }, (_, index) => ({
    ...word,
    id: word.id + ((nextId - word.id) * index) / count,
    start: timeAt(index),
    end: timeAt(index + 1),
    marks: start === null ? [] : timeMarks(index),
  }));
}
