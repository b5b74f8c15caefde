// One dialogue as it is open in the page: its draft, and all that follows from the draft.

import { findDifferences } from "./differences.js";
import { Labels } from "./labels.js";
import { findUnlabelled } from "./progress.js";
import { readDraft } from "./reading.js";
import { Transcript } from "./transcript.js";

// In the order of base.css's colours, of which the commonest dimensions get the clearest.
const COLOURED = [
  "task",
  "autoFeedback",
  "alloFeedback",
  "turnManagement",
  "timeManagement",
  "ownCommunicationManagement",
  "socialObligationsManagement",
  "taskManagement",
  "discourseStructuring",
  "partnerCommunicationManagement",
  "contactManagement",
];

export class Session {
  /** Of both sides, in the order of their first words. @type {Segment[]} */
  segments = [];
  /** Those that have a lane. @type {string[]} */
  dimensions = [];
  /** @type {Map<string, Difference>} */
  differences = new Map();
  /** The draft's stamp when it was last saved. */
  savedStamp = 0;
  /** Whether the browser has kept the draft as it is now. */
  isStored = true;
  /** The words that the annotation has not got to. @type {number[]} */
  unreached = [];
  #turnPause;
  #wordsVersion = 0;

  /**
   * @param {DialogueData} data
   * @param {number} turnPause
   */
  constructor(data, turnPause) {
    this.data = data;
    this.draft = readDraft(data);
    this.labels = new Labels(data.scheme);
    this.#turnPause = turnPause;
    this.transcript = new Transcript(this.draft.words.values(), turnPause);
  }

  get isUnsaved() {
    return this.draft.stamp !== this.savedStamp;
  }

  /** Catches up with the draft. */
  update() {
    const { draft, data } = this;
    if (this.#wordsVersion !== draft.wordsVersion) {
      this.#wordsVersion = draft.wordsVersion;
      this.transcript = new Transcript(draft.words.values(), this.#turnPause);
    }
    const segments = [...draft.segments.values()];
    const used = new Set(segments.map((segment) => segment.dimension));
    const declared = [data.record.dimensions, data.other?.dimensions ?? []];
    const order = new Set([...declared.flat(), ...this.labels.dimensions.keys(), ...used]);
    this.dimensions = [...order].filter((name) => used.has(name));
    this.segments = segments.sort(
      (a, b) =>
        a.words[0] - b.words[0] || this.laneOf(a) - this.laneOf(b) || a.key.localeCompare(b.key),
    );
    this.unreached = draft.own.length ? findUnlabelled(this).unreached : [];
    if (data.other) this.differences = findDifferences(draft, this.segments);
  }

  /**
   * The rank of a segment's lane, from the top.
   * @param {Segment} segment
   */
  laneOf = ({ dimension, side }) => 2 * this.dimensions.indexOf(dimension) + side;

  /**
   * An ISO dimension has its own colour. Others take first those that the dialogue leaves free.
   * @param {string} dimension
   */
  colourOf(dimension) {
    if (COLOURED.includes(dimension)) return `var(--c${COLOURED.indexOf(dimension)})`;
    const spare = COLOURED.toSorted(
      (a, b) => +this.dimensions.includes(a) - +this.dimensions.includes(b),
    );
    const rank = this.dimensions.filter((name) => !COLOURED.includes(name)).indexOf(dimension);
    return `var(--c${COLOURED.indexOf(spare[rank % spare.length])})`;
  }

  /**
   * What was measured on a segment when the page was written; null once it has other words.
   * @param {Segment} segment
   */
  measuresOf({ key, side, id, words, speaker }) {
    const source = this.draft.source.get(key);
    if (source?.words.join() !== words.join() || source.speaker !== speaker) return null;
    const records = (side ? this.data.other : this.data.record)?.segments ?? [];
    return this.data.measures[side][records.findIndex((record) => record.id === id)];
  }
}
