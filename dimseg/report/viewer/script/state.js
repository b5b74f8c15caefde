// What the page shows and what is selected. Other modules change it here, and main.js redraws.

import { byId, say } from "./dom.js";
import { ascending } from "./lists.js";
import { applyFilter, noFilter } from "./model/filter.js";
import { Session } from "./model/session.js";
import { loadEdits, storeEdits } from "./model/storage.js";

/** @import { findStranded } from "./model/storage.js" */

/** @type {PageData} */
export const page = JSON.parse(byId("data").textContent ?? "");

export const sessions = page.dialogues.map((data) => {
  const session = new Session(data, page.turnPause);
  if (page.file) loadEdits(session);
  session.update();
  return session;
});

/** @type {Choice} */
export const NO_CHOICE = { segment: null, anchor: null, cursor: null, kept: [] };

export const state = {
  session: sessions[0],
  filter: noFilter(),
  shown: applyFilter(sessions[0], noFilter()),
  choice: NO_CHOICE,
  /** While the review queue is open, the keys of the segments skipped. @type {Set<string> | null} */
  review: null,
  /** As it was when the dialogue was opened. @type {ReturnType<typeof findStranded>} */
  stranded: undefined,
};

/** Fires `content` when the draft or the filter has changed, and `choice` when the selection has. */
export const changes = new EventTarget();

/** The selected segment. */
export const chosenSegment = () => state.session.draft.segments.get(state.choice.segment ?? "");

/** The ids of the selected words. */
export function chosenWords() {
  const { anchor, cursor, kept } = state.choice;
  const range =
    anchor === null || cursor === null ? [] : state.session.transcript.range(anchor, cursor);
  return ascending([...kept, ...range]);
}

/** The selected words, or else those of the selected segment. */
export function focusWords() {
  const words = chosenWords();
  return words.length ? words : (chosenSegment()?.words ?? []);
}

/** The word at which the selection is, if there is one. */
export const focusWord = () => state.choice.cursor ?? chosenSegment()?.words[0];

/** @param {Partial<Choice>} choice */
export function choose(choice) {
  state.choice = { ...state.choice, ...choice };
  changes.dispatchEvent(new Event("choice"));
}

/** @param {Segment | undefined} segment */
export function chooseSegment(segment) {
  choose({ ...NO_CHOICE, segment: segment?.key ?? null });
}

/**
 * Selects words. Those that were kept stay selected if they are the same speaker's.
 * @param {number} anchor
 * @param {number} [cursor]
 */
export function chooseWords(anchor, cursor = anchor) {
  const { draft } = state.session;
  const kept = state.choice.kept.filter(
    (id) => draft.word(id).speaker === draft.word(anchor).speaker,
  );
  choose({ anchor, cursor, kept });
}

/** Catches up with the draft and the filter, and drops from the selection what no longer exists. */
export function refresh() {
  const { session, choice, filter } = state;
  const ids = [choice.anchor, choice.cursor, ...choice.kept];
  const intact = ids.every((id) => id === null || session.draft.words.has(id));
  state.choice = { ...(intact ? choice : NO_CHOICE), segment: chosenSegment()?.key ?? null };
  state.shown = applyFilter(session, filter);
  changes.dispatchEvent(new Event("content"));
}

/**
 * Stores the draft after a change, and shows it with a new selection.
 * @param {Partial<Choice>} choice
 * @param {string} message
 */
export function commit(choice, message) {
  state.session.update();
  storeEdits(state.session);
  state.choice = { ...NO_CHOICE, ...choice };
  refresh();
  say(message);
}
