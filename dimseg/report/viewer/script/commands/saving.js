// Saving all the page's dialogues as one dialogue file.

import { element, say } from "../dom.js";
import { storeEdits } from "../model/storage.js";
import { unlabelledWords, writeRecord } from "../model/writing.js";
import { page, refresh, sessions } from "../state.js";
import { counted } from "../text.js";

/**
 * The folder that the page lies in. Links to sound are relative to it, and the page holds no
 * absolute path, but the browser may put the file anywhere.
 */
function pageFolder() {
  if (location.protocol !== "file:") return undefined;
  const escaped = new URL(".", location.href).pathname.replace(/%(?![0-9a-f]{2})/gi, "%25");
  const path = decodeURIComponent(escaped);
  return location.host ? `//${location.host}${path}` : path.replace(/^\/(?=[A-Za-z]:)/, "");
}

export function save() {
  if (!page.file) return;
  const file = {
    ...page.file.header,
    linked_from: pageFolder(),
    dialogues: sessions.map(writeRecord),
  };
  const href = URL.createObjectURL(new Blob([JSON.stringify(file)], { type: "application/json" }));
  Object.assign(element("a", ""), { href, download: page.file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  let unreached = 0;
  for (const session of sessions) {
    session.savedStamp = session.draft.stamp;
    if (session.draft.edits.length) storeEdits(session);
    if (!session.data.record.dimensions.length) unreached += unlabelledWords(session).length;
  }
  refresh();
  const note = ` Not annotated yet, and so left out of training: ${counted(unreached, "word")}.`;
  say(`Saved ${page.file.name} with the browser's downloads.${unreached ? note : ""}`);
}
