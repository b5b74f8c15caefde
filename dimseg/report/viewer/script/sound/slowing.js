// Slowing speech without lowering its pitch, by overlapping and adding frames that are each
// shifted to continue the waveform (WSOLA: Verhelst & Roelands 1993). Lengths are samples at 16 kHz.

const HOP = 320;
/** Half the period of a voice at 50 Hz. */
const TOLERANCE = 160;
const FADE = Float32Array.from(
  { length: HOP },
  (_, at) => Math.sin((Math.PI * at) / (2 * HOP)) ** 2,
);

/**
 * @param {Float32Array<ArrayBuffer>} samples
 * @param {number} speed At most 1.
 */
export function slowDown(samples, speed) {
  if (speed === 1) return samples;
  const slow = new Float32Array(Math.round(samples.length / speed));
  let continuation = 0;
  for (let start = 0; start < slow.length; start += HOP) {
    const frame = start ? bestFrame(samples, continuation, Math.round(start * speed)) : 0;
    for (let at = 0; at < HOP && start + at < slow.length; at++) {
      const [fading, rising] = [samples[continuation + at] ?? 0, samples[frame + at] ?? 0];
      slow[start + at] = fading + (rising - fading) * FADE[at];
    }
    continuation = frame + HOP;
  }
  return slow;
}

/**
 * The start, near the one wanted, of the frame that is most like the continuation.
 * @param {Float32Array} samples
 * @param {number} continuation
 * @param {number} wanted
 */
function bestFrame(samples, continuation, wanted) {
  let [best, highest] = [wanted, -Infinity];
  const latest = Math.min(wanted + TOLERANCE, samples.length - HOP);
  if (continuation > samples.length - HOP) return best;
  for (let start = Math.max(wanted - TOLERANCE, 0); start <= latest; start += 2) {
    let product = 0;
    for (let at = 0; at < HOP; at += 4) product += samples[continuation + at] * samples[start + at];
    if (product > highest) [best, highest] = [start, product];
  }
  return best;
}
