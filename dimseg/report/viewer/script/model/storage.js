// What the browser keeps between visits: the corrections, and the place in each dialogue.

/** @import { Session } from "./session.js" */

const EDITS = "dimseg edits ";

/**
 * @param {string} key
 * @returns {any} Null if nothing is stored, or the browser refuses.
 */
export function load(key) {
  try {
    return JSON.parse(localStorage.getItem(key) ?? "null");
  } catch {
    return null;
  }
}

/**
 * @param {string} key
 * @param {unknown} value
 * @returns Whether the browser took it.
 */
export function store(key, value) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** @param {Session} session */
export const editsKey = (session) => EDITS + session.data.digest;

/** @param {Session} session */
export function loadEdits(session) {
  const stored = load(editsKey(session));
  if (!stored) return;
  session.draft.replay(stored.edits, stored.done);
  session.savedStamp = stored.savedStamp;
}

/**
 * @param {Session} session
 * @returns Whether the browser took them.
 */
export function storeEdits(session) {
  const { draft, savedStamp, isUnsaved } = session;
  const value = { edits: draft.edits, done: draft.done, savedStamp, isUnsaved };
  if (store(editsKey(session), value)) return true;
  forgetSavedEdits();
  return store(editsKey(session), value);
}

// All local pages may share one small store. What has been saved to a file can make room.
function forgetSavedEdits() {
  try {
    for (const key of Object.keys(localStorage)) {
      if (key.startsWith(EDITS) && !load(key)?.isUnsaved) localStorage.removeItem(key);
    }
  } catch {
    // There is no store, which storeEdits reports.
  }
}
