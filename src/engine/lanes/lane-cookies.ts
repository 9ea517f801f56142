import { CookieJar } from '../../fetch/auth/cookie-jar.ts';
import type { Hop } from '../../fetch/hop.ts';
import type { StoredCookie } from '../../store/sync.ts';

/** A host's cookies during a turn: those in the state, under those that this worker has not committed yet. */
export class LaneCookies {
  readonly #jar = new CookieJar();
  readonly #unsaved = new Set<StoredCookie>();
  #stored = '[]';

  /** The jar for one visit, which collects its changes in `changes` so that they are committed with its outcome. */
  open(changes: StoredCookie[]): Hop['cookies'] {
    return {
      header: (url) => this.#jar.header(url),
      accept: (url, setCookies) => {
        for (const change of this.#jar.accept(url, setCookies)) {
          this.#unsaved.add(change);
          changes.push(change);
        }
      },
    };
  }

  /** Takes the changes that go into a commit, and returns those that no later change has replaced. */
  commit(changes: StoredCookie[]): StoredCookie[] {
    return changes.filter((change) => {
      if (!this.#unsaved.has(change)) return false;
      // A slow route can end after a later response has set the same cookie, and must not bring the old value back.
      for (const earlier of this.#unsaved) {
        if (earlier.id === change.id && earlier.domain === change.domain) this.#unsaved.delete(earlier);
        if (earlier === change) break;
      }
      return true;
    });
  }

  load(stored: StoredCookie[]): void {
    const text = JSON.stringify(stored);
    if (text === this.#stored) return;
    this.#stored = text;
    this.#jar.load([...stored, ...this.#unsaved]);
  }
}
