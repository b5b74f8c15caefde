// The commands that correct: they ask what is needed, make the edit, and say what was done.

import { ask } from "../display/picker.js";
import { say } from "../dom.js";
import { last } from "../lists.js";
import * as edits from "../model/edits.js";
import { matchLabels, parseLabel, rankLabels } from "../model/labels.js";
import { changeSpeaker, mendWord } from "../model/mending.js";
import { takeSide } from "../model/settling.js";
import { chosenSegment, chosenWords, commit, focusWord, focusWords, state } from "../state.js";
import { fold } from "../text.js";
import { moveByDifference, shownDifferences } from "./moving.js";

/** @import { Draft } from "../model/draft.js" */

/** @type {Label | undefined} */
let lastLabel;

/** Only commands whose obstacles have been checked call this. */
const segment = () => /** @type {Segment} */ (chosenSegment());

/**
 * Makes an edit and selects the segment that it returns.
 * @param {string} name
 * @param {(draft: Draft) => Segment} change
 */
function correct(name, change) {
  const { draft } = state.session;
  const result = draft.edit(name, () => change(draft));
  state.filter.hidden = state.filter.hidden.filter((name) => name !== result.dimension);
  commit({ segment: result.key }, name);
}

/**
 * Gives the label to the selected words, or else to the selected segment.
 * @param {Label} label
 * @param {number[]} words
 */
function giveLabel(label, words) {
  lastLabel = label;
  correct(`Labelled ${label.dimension}: ${label.function}`, (draft) =>
    words.length
      ? edits.createSegment(draft, words, label)
      : edits.relabel(draft, segment(), label),
  );
}

/** @param {number[]} words None to relabel the selected segment. */
export function askLabel(words) {
  const { session } = state;
  const current = words.length ? undefined : segment();
  const ranked = rankLabels(session, current?.words ?? words, current);
  const quote = session.transcript.quote(current?.words ?? words);
  const dimension = (current ?? ranked[0])?.dimension ?? "act";
  /** @type {(label: Label, note?: string) => import("../display/picker.js").Option} */
  const option = (label, note) => ({
    name: label.function,
    detail: label.dimension,
    note,
    pick: () => giveLabel(label, words),
  });
  ask({
    title: current ? `${current.function}: ${quote}` : quote,
    hint: "Press a number, or type part of a label. For your own, type dimension: function.",
    options(typed) {
      const [known, own] = [matchLabels(ranked, typed), parseLabel(typed, dimension)];
      const isKnown = known.some(
        (label) =>
          label.function === own.function &&
          (label.dimension === own.dimension || !typed.includes(":")),
      );
      return [
        ...known.map((label) => option(label, session.labels.functions.get(label.function)?.means)),
        ...(own.function && !isKnown ? [option(own, "Your own label.")] : []),
      ];
    },
  });
}

export function repeatLabel() {
  if (lastLabel) giveLabel(lastLabel, chosenWords());
  else say("No label has been given yet.");
}

export function addWords() {
  const words = [...segment().words, ...chosenWords()];
  correct("Added words", (draft) => edits.setWords(draft, segment(), words));
}

export function removeWords() {
  const removed = new Set(chosenWords());
  const words = segment().words.filter((id) => !removed.has(id));
  if (words.length) correct("Removed words", (draft) => edits.setWords(draft, segment(), words));
  else deleteSegment();
}

export function splitSegment() {
  correct("Split a segment", (draft) => edits.split(draft, segment(), chosenWords()[0]));
}

/**
 * The same speaker's segment in the same dimension, before or after the selected one.
 * @param {1 | -1} step
 */
export function joinPartner(step) {
  const { speaker, dimension } = segment();
  const lane = state.session.segments.filter(
    (other) => other.side === 0 && other.speaker === speaker && other.dimension === dimension,
  );
  return /** @type {Segment | undefined} */ (lane[lane.indexOf(segment()) + step]);
}

/** @param {1 | -1} step */
export function joinSegments(step) {
  const other = joinPartner(step);
  if (other) correct("Joined two segments", (draft) => edits.join(draft, segment(), other));
}

export function deleteSegment() {
  const [{ draft }, deleted] = [state.session, segment()];
  const name = `Deleted ${deleted.dimension}: ${deleted.function}`;
  draft.edit(name, () => edits.removeSegment(draft, deleted));
  commit({ anchor: deleted.words[0], cursor: deleted.words[0] }, name);
}

/** Offers other speakers' segments first, nearest first, and those that start later last. */
export function askLink() {
  const [{ transcript, segments }, source] = [state.session, segment()];
  const own = segments.filter(({ side }) => side === 0);
  const earlier = own.slice(0, own.indexOf(source)).reverse();
  const recent = earlier.filter(({ speaker }) => speaker !== source.speaker).slice(0, 8);
  const candidates = [...new Set([...recent, ...earlier, ...own.slice(earlier.length + 1)])];
  /** @param {Segment} target */
  const link = (target) =>
    correct("Linked a response", (draft) => edits.link(draft, source, target));
  ask({
    title: `${transcript.quote(source.words)} ↩`,
    hint: "What does it respond to? Press a number, or type some of its words or its function.",
    options(typed) {
      const options = [];
      for (const target of candidates) {
        const name = `${target.speaker}: ${transcript.quote(target.words)}`;
        if (typed && !fold(`${name} ${target.function}`).includes(fold(typed))) continue;
        const detail = `${target.dimension}: ${target.function}`;
        if (options.push({ name, detail, pick: () => link(target) }) >= 30) break;
      }
      return options;
    },
  });
}

export function unlink() {
  correct("Removed a link", (draft) => edits.link(draft, segment(), undefined));
}

export function askWord() {
  const { draft, transcript } = state.session;
  const word = draft.word(Number(focusWord()));
  const neighbour = (transcript.neighbour(word.id, 1) ?? transcript.neighbour(word.id, -1))?.id;
  /** @param {string} text */
  const mend = (text) => {
    const name = text ? "Mended a word" : "Removed a word";
    draft.edit(name, () => mendWord(draft, word, text));
    const cursor = text ? word.id : (neighbour ?? null);
    commit({ segment: state.choice.segment, anchor: cursor, cursor }, name);
  };
  ask({
    title: word.text,
    hint: "Type the right word or words, or nothing to remove it.",
    text: word.text,
    options: (typed) => [{ name: typed || "Remove the word", pick: () => mend(typed) }],
  });
}

export function askSpeaker() {
  const { draft, transcript } = state.session;
  const words = focusWords();
  const others = [...transcript.bySpeaker.keys()].filter(
    (name) => name !== draft.word(words[0]).speaker,
  );
  /** @type {(speaker: string, note?: string) => import("../display/picker.js").Option} */
  const option = (speaker, note) => ({
    name: speaker,
    note,
    pick() {
      const name = `Gave words to ${speaker}`;
      draft.edit(name, () => changeSpeaker(draft, words, speaker));
      const [anchor, cursor] = [words[0], last(words)];
      commit(state.choice.cursor === null ? state.choice : { anchor, cursor }, name);
    },
  });
  ask({
    title: transcript.quote(words),
    hint: "Who said this? Press a number, or type a name.",
    options(typed) {
      const known = others.filter((name) => name.toLowerCase().startsWith(typed.toLowerCase()));
      const isNew = typed && !transcript.bySpeaker.has(typed);
      return [
        ...known.sort().map((name) => option(name)),
        ...(isNew ? [option(typed, "A new speaker.")] : []),
      ];
    },
  });
}

/**
 * Settles the selected difference, and goes on to the next.
 * @param {number} side
 */
export function settleDifference(side) {
  const { draft, differences } = state.session;
  const [current, name] = [segment(), `Took the version of ${side + 1}`];
  const difference = /** @type {Difference} */ (differences.get(current.key));
  const firsts = shownDifferences();
  const next = firsts[firsts.findIndex(({ key }) => differences.get(key) === difference) + 1];
  const [taken] = draft.edit(name, () => takeSide(draft, difference, side));
  commit({ segment: (next ?? taken ?? current).key }, name);
  if (!state.session.differences.has(state.choice.segment ?? "")) moveByDifference(1);
}

/** @param {"undo" | "redo"} direction */
export function travel(direction) {
  const { draft } = state.session;
  const before = new Map(draft.segments);
  const { name, patch } = draft[direction]();
  // The patch lists the latest change first.
  const keys = patch.segments.map(([key]) => key).reverse();
  const key = keys.find((key) => draft.segments.get(key)?.side === 0);
  const ids = [...patch.words.map(([id]) => id), ...keys.map((key) => before.get(key)?.words[0])];
  const cursor = key
    ? null
    : (ids.findLast((id) => id !== undefined && draft.words.has(id)) ?? null);
  commit(
    { segment: key ?? null, anchor: cursor, cursor },
    `${direction === "undo" ? "Undone" : "Redone"}: ${name}`,
  );
}

/** The corrections can still be redone, until a new one is made. */
export function undoAll() {
  const { draft } = state.session;
  while (draft.done) draft.undo();
  commit({}, "All corrections are undone. Redo brings them back.");
}
