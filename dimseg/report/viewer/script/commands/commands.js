// Every command, with its keys and what must hold for it to run. The keyboard, the panel's buttons
// and the help all read this table.

import { byId, field, say } from "../dom.js";
import { chosenSegment, chosenWords, focusWord, page, state } from "../state.js";
import * as correcting from "./correcting.js";
import { changeSpeed, playChoice, playOrPause, stop } from "./listening.js";
import * as moving from "./moving.js";
import { acceptSegment, finish, reviewNext } from "./reviewing.js";
import { recoverEdits, save } from "./saving.js";

const needsChoice = () => focusWord() === undefined && "Select a segment or some words first.";
const needsWords = () => !chosenWords().length && "Select some words first.";
const needsSegment = () => {
  if (!chosenSegment()) return "Select a segment first.";
  return (
    chosenSegment()?.side === 1 &&
    "Only the first annotation is corrected. Press 2 to take this version."
  );
};
const needsOwnChoice = () => needsWords() && (needsChoice() || needsSegment());
const needsEdit = () => !state.session.draft.done && "There is nothing to undo.";
const needsDifference = () =>
  !state.session.differences.has(state.choice.segment ?? "") && "Select a difference first.";

/** @param {boolean} inside Whether a selected word must be in the segment, or one outside it. */
function needsSegmentWords(inside) {
  const segment = chosenSegment();
  if (needsSegment() || needsWords() || !segment) return needsSegment() || needsWords();
  if (state.session.draft.word(chosenWords()[0]).speaker !== segment.speaker) {
    return "A segment holds the words of one speaker.";
  }
  const fits = chosenWords().some((id) => segment.words.includes(id) === inside);
  return !fits && `These words are ${inside ? "not" : "already"} in the segment.`;
}

/** @param {1 | -1} step */
const needsPartner = (step) =>
  needsSegment() ||
  (!correcting.joinPartner(step) && "The speaker has no such segment in this dimension.");

/** @param {string} id */
function focusField(id) {
  field(id).focus();
  field(id).select();
}

/** @type {Record<string, Command>} */
const LISTEN = {
  play: { name: "Play from here, or pause", keys: [" "], run: playOrPause },
  playChoice: { name: "Play the selection", keys: ["p"], run: playChoice, obstacle: needsChoice },
  time: { name: "Go to a time", keys: ["t"], run: () => focusField("time") },
  slower: { name: "Slower", keys: ["<"], run: () => changeSpeed(1) },
  faster: { name: "Faster", keys: [">"], run: () => changeSpeed(-1) },
};

/** @type {Record<string, Command>} */
const FIND = {
  search: { name: "Search", keys: ["/"], run: () => focusField("search") },
  filters: {
    name: "Go to the filters",
    keys: ["f"],
    run() {
      byId("filters-toggle").ariaExpanded = "true";
      byId("speaker").focus();
    },
  },
  nextMatch: { name: "Next match", keys: ["n"], run: () => moving.moveByMatch(1) },
  previousMatch: { name: "Previous match", keys: ["N"], run: () => moving.moveByMatch(-1) },
  followLink: { name: "Go to what it responds to", keys: ["g"], run: moving.followLink },
  panel: { name: "Go to the panel (Esc returns)", keys: ["i"], run: () => byId("panel").focus() },
  help: {
    name: "Help",
    keys: ["?"],
    run: () => /** @type {HTMLDialogElement} */ (byId("help")).showModal(),
  },
};

/** @type {Record<string, Command>} */
const SELECT = {
  nextSegment: { name: "Next segment", keys: ["ArrowDown"], run: () => moving.moveBySegment(1) },
  previousSegment: {
    name: "Previous segment",
    keys: ["ArrowUp"],
    run: () => moving.moveBySegment(-1),
  },
  nextWord: { name: "Next word", keys: ["ArrowRight"], run: () => moving.moveByWord(1) },
  previousWord: { name: "Previous word", keys: ["ArrowLeft"], run: () => moving.moveByWord(-1) },
  nextTurn: { name: "Next turn", keys: ["]"], run: () => moving.moveByTurn(1) },
  previousTurn: { name: "Previous turn", keys: ["["], run: () => moving.moveByTurn(-1) },
  extend: {
    name: "Select the next word too",
    keys: ["Shift+ArrowRight"],
    run: () => moving.extendByWord(1),
  },
  extendBack: {
    name: "Select the previous word too",
    keys: ["Shift+ArrowLeft"],
    run: () => moving.extendByWord(-1),
  },
  extendFar: {
    name: "Select to the end of the sentence",
    keys: ["Shift+ArrowDown"],
    run: moving.extendToSentenceEnd,
  },
  keep: {
    name: "Keep these words, to leave a gap",
    keys: ["x"],
    run: moving.keepWords,
    obstacle: needsWords,
  },
  deselect: {
    name: "Stop, and deselect",
    keys: ["Escape"],
    run() {
      stop();
      moving.deselect();
    },
  },
};

/** @type {Record<string, Command>} */
const CORRECT = {
  label: {
    name: "Label the selection",
    keys: ["Enter"],
    run: () => correcting.askLabel(chosenWords()),
    obstacle: needsOwnChoice,
  },
  relabel: {
    name: "Relabel",
    keys: ["l"],
    run: () => correcting.askLabel([]),
    obstacle: needsSegment,
  },
  repeat: {
    name: "Give the last label again",
    keys: ["."],
    run: correcting.repeatLabel,
    obstacle: needsOwnChoice,
  },
  addWords: {
    name: "Add to the segment",
    keys: ["+", "="],
    run: correcting.addWords,
    obstacle: () => needsSegmentWords(false),
  },
  removeWords: {
    name: "Remove from the segment",
    keys: ["-"],
    run: correcting.removeWords,
    obstacle: () => needsSegmentWords(true),
  },
  split: {
    name: "Split before this word",
    keys: ["s"],
    run: correcting.splitSegment,
    obstacle: () =>
      needsSegmentWords(true) ||
      (chosenWords()[0] <= Number(chosenSegment()?.words[0]) &&
        "Select the first word of the second half."),
  },
  join: {
    name: "Join with the next",
    keys: ["j"],
    run: () => correcting.joinSegments(1),
    obstacle: () => needsPartner(1),
  },
  joinBack: {
    name: "Join with the previous",
    keys: ["J"],
    run: () => correcting.joinSegments(-1),
    obstacle: () => needsPartner(-1),
  },
  delete: {
    name: "Delete",
    keys: ["Delete", "Backspace"],
    run: correcting.deleteSegment,
    obstacle: () =>
      chosenWords().length
        ? "Words are selected. Press Esc first to delete the segment, or E to remove a word."
        : needsSegment(),
  },
  link: { name: "Link a response", keys: ["k"], run: correcting.askLink, obstacle: needsSegment },
  unlink: {
    name: "Remove the link",
    keys: ["K"],
    run: correcting.unlink,
    obstacle: () => needsSegment() || (!chosenSegment()?.responds_to && "It responds to nothing."),
  },
  mend: {
    name: "Mend the word",
    keys: ["e"],
    run: correcting.askWord,
    obstacle: () =>
      needsChoice() ||
      (state.session.draft.word(Number(focusWord())).absent === "standIn" &&
        "There is no word here."),
  },
  speaker: {
    name: "Change the speaker",
    keys: ["w"],
    run: correcting.askSpeaker,
    obstacle: needsOwnChoice,
  },
};

/** @type {Record<string, Command>} */
const REVIEW = {
  review: { name: "Review the least confident, or skip one", keys: ["r"], run: reviewNext },
  accept: { name: "Accept", keys: ["a"], run: acceptSegment, obstacle: needsSegment },
  finish: {
    name: "Mark the dialogue as finished",
    keys: ["F"],
    run: finish,
    obstacle: () =>
      !state.session.unreached.length && "No turn is marked as still to be annotated.",
  },
  undo: {
    name: "Undo",
    keys: ["Ctrl+z"],
    run: () => correcting.travel("undo"),
    obstacle: needsEdit,
  },
  redo: {
    name: "Redo",
    keys: ["Ctrl+Z", "Ctrl+y"],
    run: () => correcting.travel("redo"),
    obstacle: () =>
      state.session.draft.done === state.session.draft.edits.length && "There is nothing to redo.",
  },
  undoAll: {
    name: "Undo all corrections",
    keys: [],
    run: correcting.undoAll,
    obstacle: needsEdit,
  },
  recover: {
    name: "Copy the unsaved corrections of another page",
    keys: [],
    run: recoverEdits,
    obstacle: () => !state.stranded?.fits && "There are none.",
  },
  save: { name: "Save", keys: ["Ctrl+s"], run: save },
};

/** @type {Record<string, Command>} */
const COMPARE = {
  nextDifference: { name: "Next difference", keys: ["d"], run: () => moving.moveByDifference(1) },
  previousDifference: {
    name: "Previous difference",
    keys: ["D"],
    run: () => moving.moveByDifference(-1),
  },
  takeFirst: {
    name: "Take the first's version",
    keys: ["1"],
    run: () => correcting.settleDifference(0),
    obstacle: needsDifference,
  },
  takeSecond: {
    name: "Take the second's version",
    keys: ["2"],
    run: () => correcting.settleDifference(1),
    obstacle: needsDifference,
  },
};

/** The commands that this page has, under the headings of the help. */
export const GROUPS = {
  Listen: LISTEN,
  Find: FIND,
  Select: SELECT,
  ...(page.file && { Correct: CORRECT, "Review and save": REVIEW }),
  ...(page.sides.length && { Compare: COMPARE }),
};

export const COMMANDS = new Map(Object.values(GROUPS).flatMap((group) => Object.entries(group)));

/** @param {string} id */
export const canRun = (id) => COMMANDS.has(id) && !COMMANDS.get(id)?.obstacle?.();

/**
 * Runs a command, or says why it cannot run.
 * @param {string} id
 */
export function runCommand(id) {
  const obstacle = COMMANDS.get(id)?.obstacle?.();
  say(obstacle || "");
  if (!obstacle) COMMANDS.get(id)?.run();
}
