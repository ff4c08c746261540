// One change of the home at a time. If its reply is lost, the page finds out what became of it.
import { callWithToken } from "./api.js";
import { pause } from "./dom.js";
import { relink } from "./linking.js";
import { state } from "./state.js";

const ASK_AGAIN_MS = 1500;
export let isChanging = false;

const isRefusal = ({ status }) => status >= 400 && status < 500;

// `isOurs` tells whether a row of the history is this change, and `tell` takes news for the user meanwhile.
// Returns the reply, of which only `release` and `is_change` can be made up for, and the marks that changed.
export async function change(path, options, isOurs, tell) {
  if (isChanging) throw new Error("The last change is still being made.");
  isChanging = true;
  try {
    const seen = state.release.release;
    const reply = await callWithToken(path, options).catch((error) => {
      if (isRefusal(error)) throw error;
      tell("No answer came, so it is not known yet whether this is stored. The page will say, as soon as the service answers.");
      return findOut((row) => row.release > seen && row.can_undo && isOurs(row));
    });
    const changes = await relink(reply.release);
    dispatchEvent(new CustomEvent("released", { detail: { isOthers: false } }));
    return { ...reply, changes };
  } finally {
    isChanging = false;
  }
}

async function findOut(isOurs) {
  let rows = null;
  while (!rows) {
    await pause(ASK_AGAIN_MS);
    rows = await callWithToken("corrections").catch((error) => (isRefusal(error) ? Promise.reject(error) : null));
  }
  const row = rows.find(isOurs);
  if (!row) throw new Error("It has not been stored. Try again.");
  return { release: row.release, is_change: true };
}
