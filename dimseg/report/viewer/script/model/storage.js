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

/**
 * Two pages of one annotation keep their corrections apart: they may be two annotators'.
 * @param {Session} session
 */
export const editsKey = (session) => `${EDITS}${session.data.digest} ${location.pathname}`;

/** @param {Session} session */
export function loadEdits(session, key = editsKey(session)) {
  const stored = load(key);
  if (!stored) return;
  session.draft.replay(stored.edits, stored.done);
  session.savedStamp = stored.savedStamp;
}

/** @param {Session} session */
export function storeEdits(session) {
  const { draft, savedStamp, isUnsaved, data } = session;
  const origin = { path: location.pathname, id: data.record.id, digest: data.digest };
  const value = { ...origin, edits: draft.edits, done: draft.done, savedStamp, isUnsaved };
  session.isStored = store(editsKey(session), value);
  if (session.isStored) return;
  // All local pages may share one small store. What has been saved to a file can make room.
  for (const key of editsKeys()) if (!load(key)?.isUnsaved) localStorage.removeItem(key);
  session.isStored = store(editsKey(session), value);
}

/**
 * Unsaved corrections that this page does not show: to the same annotation in another page, which
 * may be this one before it was moved, or to the dialogue as this page held it earlier.
 * @param {Session} session
 */
export function findStranded({ data }) {
  const stranded = editsKeys().flatMap((key) => {
    const { path, id, digest, done, isUnsaved } = load(key) ?? {};
    const [isHere, fits] = [path === location.pathname, digest === data.digest];
    const isStranded = isUnsaved && done && id === data.record.id && isHere !== fits;
    return isStranded ? [{ key, path, count: done, fits }] : [];
  });
  return stranded.find(({ fits }) => fits) ?? stranded.at(0);
}

function editsKeys() {
  try {
    return Object.keys(localStorage).filter((key) => key.startsWith(EDITS));
  } catch {
    return [];
  }
}
