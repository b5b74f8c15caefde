// The mouse and touch, and copying.

import { runCommand } from "../commands/commands.js";
import { playChoice, playFromWord } from "../commands/listening.js";
import { keepWords } from "../commands/moving.js";
import { markHovered } from "../display/marks.js";
import { around, byId, say } from "../dom.js";
import { last } from "../lists.js";
import {
  changes,
  choose,
  chooseSegment,
  chooseWords,
  chosenWords,
  focusWords,
  state,
} from "../state.js";

const view = byId("turns");

/** @param {EventTarget | null | undefined} node */
function wordAround(node) {
  const id = around(node ?? null, ".word")?.dataset.word;
  return id === undefined ? undefined : Number(id);
}

/**
 * Shift selects on to the word, and Ctrl or ⌘ leaves a gap. Words of other speakers are passed over.
 * @param {MouseEvent} event
 * @param {number} first The word at which the button went down.
 * @param {number} final
 */
function selectWords(event, first, final) {
  const { anchor, cursor } = state.choice;
  const from = event.shiftKey ? (anchor ?? first) : first;
  const range = state.session.transcript.range(from, final);
  if (event.ctrlKey || event.metaKey) {
    const kept = chosenWords();
    if (first === final && kept.includes(first) && kept.length > 1) {
      const rest = kept.filter((id) => id !== first);
      choose({ anchor: last(rest), cursor: last(rest), kept: rest });
      return;
    }
    if (cursor !== null && !state.choice.kept.includes(cursor)) keepWords();
  } else if (!event.shiftKey) state.choice = { ...state.choice, kept: [] };
  chooseWords(from, final < from ? range[0] : last(range));
}

/** @param {MouseEvent} event */
function press({ target }) {
  const button = around(target, "[data-command], [data-segment], [data-play-from]");
  if (!button) return;
  const { command, segment, playFrom } = button.dataset;
  view.focus({ preventScroll: true });
  say("");
  if (command) runCommand(command);
  else if (playFrom) playFromWord(Number(playFrom));
  else {
    chooseSegment(state.session.draft.segments.get(segment ?? ""));
    playChoice({ quietly: true });
  }
}

/**
 * With no text marked by the mouse, copying gives the selected words or segment.
 * @param {ClipboardEvent} event
 */
function copy(event) {
  const words = focusWords();
  if (!words.length || String(getSelection()) || around(event.target, "input")) return;
  event.clipboardData?.setData("text/plain", state.session.transcript.quote(words));
  event.preventDefault();
}

export function listenToPointer() {
  /** @type {number | undefined} */
  let pressed;
  let isMouseSelecting = false;
  view.addEventListener("mousedown", (event) => {
    pressed = event.button === 0 ? wordAround(event.target) : undefined;
    // The browser's own selection would show these gaps wrongly.
    if (pressed !== undefined && (event.shiftKey || event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      getSelection()?.removeAllRanges();
    }
  });
  view.addEventListener("mouseup", (event) => {
    if (pressed === undefined) return;
    const final = wordAround(event.target) ?? wordAround(getSelection()?.focusNode) ?? pressed;
    isMouseSelecting = true;
    say("");
    view.focus({ preventScroll: true });
    if (event.detail === 2 && !event.shiftKey && !event.ctrlKey && !event.metaKey)
      playFromWord(pressed);
    else selectWords(event, pressed, final);
    [pressed, isMouseSelecting] = [undefined, false];
  });
  changes.addEventListener("choice", () => {
    if (!isMouseSelecting && around(getSelection()?.anchorNode ?? null, "#turns")) {
      getSelection()?.removeAllRanges();
    }
  });
  view.addEventListener("mouseover", ({ target }) =>
    markHovered(around(target, ".part")?.dataset.segment),
  );
  document.addEventListener("click", press);
  document.addEventListener("copy", copy);
}
