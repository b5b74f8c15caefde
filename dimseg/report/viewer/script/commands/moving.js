// The commands that move the selection.

import { firstWordInView } from "../display/scroller.js";
import { say } from "../dom.js";
import { bisect, last } from "../lists.js";
import { linksOf } from "../model/links.js";
import {
  choose,
  chooseSegment,
  chooseWords,
  chosenSegment,
  chosenWords,
  focusWord,
  NO_CHOICE,
  state,
} from "../state.js";

/** @typedef {1 | -1} Step */

const SENTENCE_END = /[.?!…。？！؟]["”»')]*$/;

/**
 * The next or previous of some segments, counted from the selection or else from the view.
 * @param {Segment[]} segments In order.
 * @param {Step} step
 * @returns {Segment | undefined}
 */
function neighbourAmong(segments, step) {
  const current = state.choice.cursor === null ? chosenSegment() : undefined;
  if (current) {
    const [every, wanted] = [state.session.segments, new Set(segments)];
    let index = every.indexOf(current) + step;
    while (every[index] && !wanted.has(every[index])) index += step;
    return every[index];
  }
  const word = focusWord() ?? firstWordInView() ?? -Infinity;
  const later = bisect(segments, ({ words }) => words[0] >= word);
  return segments[step > 0 ? later : later - 1];
}

/**
 * Where no segment is left, as in a transcript that is being annotated, this moves by turn.
 * @param {Step} step
 */
export function moveBySegment(step) {
  const segment = neighbourAmong(state.shown.segments, step);
  if (segment) chooseSegment(segment);
  else moveByTurn(step);
}

/**
 * The shown block before or after one.
 * @param {Block} block
 * @param {Step} step
 * @param {(block: Block) => boolean} [test]
 */
function nextBlock(block, step, test = () => true) {
  const [{ blocks }, shown] = [state.session.transcript, new Set(state.shown.blocks)];
  let index = blocks.indexOf(block) + step;
  while (blocks[index] && !(shown.has(blocks[index]) && test(blocks[index]))) index += step;
  return /** @type {Block | undefined} */ (blocks[index]);
}

/** @param {Step} step */
export function moveByTurn(step) {
  const from = focusWord();
  const block = from === undefined ? undefined : state.session.transcript.blockOf(from);
  const word = block
    ? nextBlock(block, step, (next) => next.beginsTurn)?.words[0].id
    : firstWordInView();
  if (word !== undefined) chooseWords(word);
}

/**
 * From a segment, this goes to its first or its last word. While words are kept, it stays with
 * their speaker.
 * @param {Step} step
 */
export function moveByWord(step) {
  const [{ cursor, kept }, { transcript }] = [state.choice, state.session];
  let word;
  if (cursor === null) word = chosenSegment()?.words.at(step > 0 ? 0 : -1) ?? firstWordInView();
  else if (kept.length) word = transcript.neighbour(cursor, step)?.id;
  else {
    const block = transcript.blockOf(cursor);
    const within = block.words[block.words.findIndex(({ id }) => id === cursor) + step];
    word = (within ?? nextBlock(block, step)?.words.at(step > 0 ? 0 : -1))?.id;
  }
  if (word !== undefined) chooseWords(word);
}

/**
 * Selects one more of the speaker's words. From a segment, it selects the word beside it.
 * @param {Step} step
 */
export function extendByWord(step) {
  const { anchor, cursor } = state.choice;
  const from = cursor ?? chosenSegment()?.words.at(step > 0 ? -1 : 0);
  const word =
    from === undefined ? firstWordInView() : state.session.transcript.neighbour(from, step)?.id;
  if (word !== undefined) chooseWords(anchor ?? word, word);
}

/** Selects on to the next end of a sentence or of a turn. */
export function extendToSentenceEnd() {
  const { transcript, draft } = state.session;
  /** @param {number} id */
  const isEnd = (id) =>
    SENTENCE_END.test(draft.word(id).text) || last(transcript.turnOf(id)).id === id;
  if (state.choice.cursor === null || isEnd(state.choice.cursor)) extendByWord(1);
  const { anchor, cursor } = state.choice;
  if (anchor === null || cursor === null) return;
  chooseWords(anchor, transcript.turnOf(cursor).find(({ id }) => id >= cursor && isEnd(id))?.id);
}

/**
 * Keeps the selected words selected when the cursor moves on, which is how a gap is made.
 * On a single word that is kept already, it lets go of that word.
 */
export function keepWords() {
  const { anchor, cursor, kept } = state.choice;
  const letsGo = cursor !== null && anchor === cursor && kept.includes(cursor);
  choose({ anchor: cursor, kept: letsGo ? kept.filter((id) => id !== cursor) : chosenWords() });
}

/** Lets go of the words, or else of the segment, or else leaves the review queue. */
export function deselect() {
  if (state.choice.cursor !== null) choose({ ...NO_CHOICE, segment: state.choice.segment });
  else {
    state.review = null;
    chooseSegment(undefined);
  }
}

/**
 * Goes to the next words searched for, or else to the next segment that the filter leaves.
 * @param {Step} step
 */
export function moveByMatch(step) {
  const { hits, segments } = state.shown;
  if (!(hits ?? segments).length) say("Nothing matches.");
  else if (hits) {
    const from = chosenWords()[0];
    const word = from ?? focusWord() ?? firstWordInView() ?? -Infinity;
    const later = bisect(hits, ([id]) => (step > 0 && from !== undefined ? id > word : id >= word));
    const index = (later - Number(step < 0) + hits.length) % hits.length;
    choose({ ...NO_CHOICE, anchor: hits[index][0], cursor: last(hits[index]) });
    say(`Match ${index + 1} of ${hits.length}`);
  } else moveAround(segments, step, "Match");
}

/** The first segment that is shown of each difference, in order. */
export function shownDifferences() {
  const { differences } = state.session;
  const differing = state.shown.segments.filter(({ key }) => differences.has(key));
  return [...Map.groupBy(differing, ({ key }) => differences.get(key)).values()].map(
    ([first]) => first,
  );
}

/** @param {Step} step */
export function moveByDifference(step) {
  const [firsts, { differences }] = [shownDifferences(), state.session];
  const current = differences.get(state.choice.segment ?? "");
  const first = current && firsts.find(({ key }) => differences.get(key) === current);
  if (first && state.choice.cursor === null) state.choice = { ...NO_CHOICE, segment: first.key };
  if (firsts.length) moveAround(firsts, step, "Difference");
  else say("No difference is left.");
}

/**
 * Goes to the next of some segments, and from the last to the first.
 * @param {Segment[]} segments
 * @param {Step} step
 * @param {string} noun
 */
function moveAround(segments, step, noun) {
  const segment = neighbourAmong(segments, step) ?? (step > 0 ? segments[0] : last(segments));
  chooseSegment(segment);
  say(`${noun} ${segments.indexOf(segment) + 1} of ${segments.length}`);
}

export function followLink() {
  const segment = chosenSegment();
  const target = segment && linksOf(state.session.draft, segment)[0]?.target;
  if (target) chooseSegment(target);
  else say("Select a segment that responds to another.");
}
