// The review queue: the segments that no person has checked, least confident first.

import { say } from "../dom.js";
import { accept } from "../model/edits.js";
import { markFinished } from "../model/progress.js";
import { chooseSegment, chosenSegment, commit, state } from "../state.js";
import { playChoice } from "./listening.js";
import { moveBySegment } from "./moving.js";

export const uncheckedSegments = () =>
  state.shown.segments.filter(({ side, checked }) => side === 0 && !checked);

/** @param {Segment} segment One with no confidence comes last. */
const rankOf = (segment) => segment.confidence ?? 2;

/** Opens the queue, or skips the selected segment until the others are done. */
export function reviewNext() {
  state.review?.add(state.choice.segment ?? "");
  state.review ??= new Set();
  const [queue, skipped] = [uncheckedSegments(), state.review];
  if (queue.every(({ key }) => skipped.has(key))) skipped.clear();
  let next;
  for (const segment of queue) {
    if (!skipped.has(segment.key) && (!next || rankOf(segment) < rankOf(next))) next = segment;
  }
  if (!next) state.review = null;
  chooseSegment(next ?? chosenSegment());
  if (next) playChoice({ quietly: true });
  else if (state.shown.segments.length) say("Every segment shown has been checked.");
  else say("There is no segment to review.");
}

/** Marks the selected segment as checked, and goes on. */
export function acceptSegment() {
  const [{ draft }, segment] = [state.session, /** @type {Segment} */ (chosenSegment())];
  const name = `Accepted ${segment.dimension}: ${segment.function}`;
  draft.edit(name, () => accept(draft, segment));
  commit({ segment: segment.key }, name);
  if (state.review) reviewNext();
  else moveBySegment(1);
}

export function finish() {
  const [{ session }, name] = [state, "Marked the dialogue as finished"];
  session.draft.edit(name, () => markFinished(session));
  commit(state.choice, name);
}
