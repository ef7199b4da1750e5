/** Edits that Python has not confirmed, in the browser's storage, where they outlive a kernel. */
import type { Unconfirmed } from "./protocol";

const PREFIX = "dctree:";
const LIFE_MS = 30 * 24 * 3600 * 1000;

/** Storage may be full, or closed to the page. Returns whether `run` got through. */
function attempt(run: () => void): boolean {
  try {
    run();
    return true;
  } catch {
    return false;
  }
}

/** Store a page's edits, or with none remove them. Returns whether that is done. */
export function hold(fingerprint: string, unconfirmed: Unconfirmed): boolean {
  const key = `${PREFIX}${fingerprint}:${unconfirmed.page}`;
  return attempt(() => {
    if (!unconfirmed.edits.length) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify({ time: Date.now(), unconfirmed }));
  });
}

/** What pages have left for a tree. That of any tree is dropped once it is old. */
export function held(fingerprint: string): Unconfirmed[] {
  const found: Unconfirmed[] = [];
  attempt(() => {
    for (const key of Object.keys(localStorage).filter((key) => key.startsWith(PREFIX))) {
      attempt(() => {
        const { time, unconfirmed } = JSON.parse(localStorage[key]);
        if (Date.now() - time > LIFE_MS) localStorage.removeItem(key);
        else if (key.startsWith(`${PREFIX}${fingerprint}:`)) found.push(unconfirmed);
      });
    }
  });
  return found;
}
