import { CookieJar } from '../../fetch/auth/cookie-jar.ts';
import type { Hop } from '../../fetch/hop.ts';
import type { RequestSettings } from '../../options/request-options.ts';
import type { StoredCookie } from '../../store/sync.ts';
import { idOf } from '../task.ts';

/** A change waits for its visit to end, then for a call that reports on its host, and then for that call's reply. */
type Stage = 'visiting' | 'ended' | 'reported';

/** A host's cookies during a turn: those in the state, under this worker's changes that the state has not shown yet. */
export class LaneCookies {
  readonly #jar = new CookieJar();
  readonly #changes = new Map<StoredCookie, Stage>();
  readonly #login: string;
  #stored: StoredCookie[] = [];

  /** Stored cookies are kept apart by those that the user gave, so that a renewed login is not outvoted by the old one's. */
  constructor({ cookie, headers }: Pick<RequestSettings, 'cookie' | 'headers'>) {
    this.#login = cookie.length > 0 || headers.cookie ? idOf(JSON.stringify([cookie, headers.cookie])).slice(0, 8) : '';
  }

  /** The jar for one visit, which collects its changes in `changes` so that they are committed with its outcome. */
  open(changes: StoredCookie[]): Hop['cookies'] {
    return {
      header: (url, only) => this.#jar.header(url, only),
      accept: (url, setCookies) => {
        for (const change of this.#jar.accept(url, setCookies)) {
          this.#changes.set(change, 'visiting');
          changes.push(change);
        }
      },
    };
  }

  /** Takes the changes of a visit that has ended, and returns those to commit: all that no later one has replaced. */
  end(changes: StoredCookie[]): StoredCookie[] {
    const latest = changes.filter((change) => {
      if (!this.#changes.has(change)) return false;
      // A slow route can end after a later response has set the same cookie, and must not bring the old value back.
      for (const earlier of this.#changes.keys()) {
        if (earlier === change) break;
        if (earlier.id === change.id && earlier.domain === change.domain) this.#changes.delete(earlier);
      }
      this.#changes.set(change, 'ended');
      return true;
    });
    return latest.map((change) => ({ ...change, id: `${this.#login} ${change.id}` }));
  }

  drop(changes: StoredCookie[]): void {
    for (const change of changes) this.#changes.delete(change);
    if (changes.length > 0) this.#refill();
  }

  reported(): void {
    for (const [change, stage] of this.#changes) if (stage === 'ended') this.#changes.set(change, 'reported');
  }

  load(stored: StoredCookie[]): void {
    for (const [change, stage] of this.#changes) if (stage === 'reported') this.#changes.delete(change);
    if (JSON.stringify(stored) === JSON.stringify(this.#stored)) return;
    this.#stored = stored;
    this.#refill();
  }

  #refill(): void {
    const own = this.#stored.filter(({ id }) => id.startsWith(`${this.#login} `));
    const stored = own.map((cookie) => ({ ...cookie, id: cookie.id.slice(this.#login.length + 1) }));
    this.#jar.load([...stored, ...this.#changes.keys()]);
  }
}
