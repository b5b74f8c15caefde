// Starts the viewer, redraws it when its state changes, and remembers where the reader was.

import { stop } from "./commands/listening.js";
import { fillHelp, listenToKeys } from "./controls/keyboard.js";
import { drawPanel } from "./controls/panel.js";
import { listenToPointer } from "./controls/pointer.js";
import { drawToolbar, listenToToolbar } from "./controls/toolbar.js";
import { paintMarks } from "./display/marks.js";
import { currentPlace, scroller, setPlace, updateRows, watchView } from "./display/scroller.js";
import { all, byId, say } from "./dom.js";
import { noFilter } from "./model/filter.js";
import { editsKey, findStranded, load, loadEdits, store } from "./model/storage.js";
import { changes, focusWord, NO_CHOICE, page, refresh, sessions, state } from "./state.js";
import { counted } from "./text.js";

/** @typedef {{filter: Filter, choice: Choice, place: Place | null, isReviewing: boolean}} Bookmark */

const digests = sessions.map(({ data }) => data.digest.slice(0, 8));
const bookmarksKey = `dimseg place ${digests} ${page.dimensions} ${location.pathname}`;
/** @type {{open: number, bookmarks: (Bookmark | null)[]}} */
const memory = load(bookmarksKey) ?? { open: 0, bookmarks: [] };
/** The word of the selection when it was last drawn. @type {number | undefined} */
let shownFocus;
/** The kinds of change that are still to be drawn. @type {Set<string>} */
const changed = new Set();

function remember() {
  const { filter, choice, review } = state;
  memory.bookmarks[memory.open] = {
    filter,
    choice,
    place: currentPlace(),
    isReviewing: Boolean(review),
  };
  store(bookmarksKey, memory);
}

/** @param {number} index */
function openDialogue(index) {
  const [session, bookmark] = [sessions[index], memory.bookmarks[index]];
  const hidden = session.dimensions.filter(
    (name) => page.dimensions.length && !page.dimensions.includes(name),
  );
  memory.open = index;
  state.session = session;
  state.filter = bookmark?.filter ?? { ...noFilter(), hidden };
  state.choice = bookmark?.choice ?? NO_CHOICE;
  state.review = bookmark?.isReviewing ? new Set() : null;
  state.stranded = session.draft.edits.length ? undefined : findStranded(session);
  shownFocus = focusWord();
  setPlace(bookmark?.place ?? null);
  refresh();
  stop();
  const { done } = session.draft;
  say(done ? `This browser has kept your ${counted(done, "correction")} to this dialogue.` : "");
}

/**
 * A command may change several things, and the page is redrawn once, when it is done.
 * @param {Event} event
 */
function noteChange({ type }) {
  if (!changed.size) queueMicrotask(redraw);
  changed.add(type);
}

function redraw() {
  const [word, isNewContent] = [focusWord(), changed.has("content")];
  const hasMoved = word !== undefined && (changed.has("choice") || word !== shownFocus);
  changed.clear();
  shownFocus = word;
  if (isNewContent) drawToolbar();
  drawPanel();
  updateRows(hasMoved ? word : undefined);
  remember();
}

changes.addEventListener("content", noteChange);
changes.addEventListener("choice", noteChange);
scroller.addEventListener("drawn", paintMarks);
scroller.addEventListener("scrolled", remember);
addEventListener("pagehide", remember);
addEventListener("beforeunload", (event) => {
  if (sessions.some((session) => session.isUnsaved)) event.preventDefault();
});
// The same page in another tab corrects the same draft, and neither overwrites the other's work.
addEventListener("storage", ({ key }) => {
  const session = sessions.find((session) => editsKey(session) === key);
  if (!session?.isStored) return;
  for (const dialog of all(document, "dialog")) /** @type {HTMLDialogElement} */ (dialog).close();
  loadEdits(session);
  session.update();
  refresh();
});

fillHelp();
listenToKeys();
listenToPointer();
listenToToolbar(openDialogue);
openDialogue(memory.open);
watchView();
// In a notebook's frame, taking the focus would take it from the notebook.
if (window === window.top) byId("turns").focus();
