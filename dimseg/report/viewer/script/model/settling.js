// Settling a difference by taking one side's version. Called inside Draft.edit.

import { sharedWords } from "./differences.js";
import { newIdentity, onWords, removeSegment } from "./edits.js";

/** @import { Draft } from "./draft.js" */

/**
 * The second annotation is never saved: its segments are only marked as settled.
 * @param {Draft} draft
 * @param {Difference} segments
 * @param {number} side
 * @returns {Segment[]} The segments that the first annotation now has there.
 */
export function takeSide(draft, segments, side) {
  const [own, theirs] = [0, 1].map((side) => segments.filter((segment) => segment.side === side));
  for (const segment of theirs) draft.put({ ...segment, settled: true });
  if (side === 0) {
    return own.map((segment) => draft.put({ ...segment, checked: true, settled: true }));
  }
  const replaced = new Set(own);
  const copies = theirs.map((segment) => {
    const predecessor = closest(segment, [...replaced]);
    if (predecessor) replaced.delete(predecessor);
    return copySegment(draft, segment, predecessor);
  });
  for (const segment of replaced) removeSegment(draft, segment, closest(segment, copies));
  return copies.map((copy, index) => copyLinks(draft, theirs[index], copy));
}

/**
 * Among the candidates in the segment's dimension, the one that shares most words with it.
 * @param {Segment} segment
 * @param {Segment[]} candidates
 */
function closest(segment, candidates) {
  const [best] = candidates
    .filter(({ dimension }) => dimension === segment.dimension)
    .map((candidate) => ({ candidate, shared: sharedWords(segment, candidate) }))
    .filter(({ shared }) => shared)
    .sort((a, b) => b.shared - a.shared);
  return /** @type {Segment | undefined} */ (best?.candidate);
}

/**
 * Puts a segment of the second annotation in the first, as yet without links. It inherits the id
 * and the notes of the segment that it replaces.
 * @param {Draft} draft
 * @param {Segment} segment
 * @param {Segment} [predecessor]
 */
function copySegment(draft, segment, predecessor) {
  const { id, key } = predecessor ?? newIdentity(draft);
  // Where the transcripts disagree on who spoke, the first one's speakers stand.
  const bySpeaker = Map.groupBy(segment.words, (id) => draft.word(id).speaker);
  const copy = onWords(
    draft,
    segment,
    bySpeaker.get(segment.speaker) ?? [...bySpeaker.values()][0],
  );
  return draft.put({
    ...copy,
    id,
    key,
    side: 0,
    drawn: segment.drawn ?? copy.drawn,
    extra: (predecessor?.extra ?? segment.extra) && { ...predecessor?.extra, ...segment.extra },
    responds_to: undefined,
    links: undefined,
    checked: true,
    settled: true,
  });
}

/**
 * A target that the first annotation lacks is taken too, so that no link is lost.
 * @param {Draft} draft
 * @param {Segment} segment
 * @param {Segment} copy
 * @returns {Segment}
 */
function copyLinks(draft, segment, copy) {
  /** @param {string | null | undefined} id */
  const counterpart = (id) => {
    const target = draft.target(segment, id);
    if (!target) return undefined;
    const existing = closest(target, draft.own);
    if (existing) return existing.id;
    draft.put({ ...target, settled: true });
    return copyLinks(draft, target, copySegment(draft, target)).id;
  };
  const links = segment.links?.map((link) => ({
    ...link,
    target: counterpart(link.target) ?? null,
  }));
  return draft.put({ ...copy, responds_to: counterpart(segment.responds_to), links });
}
