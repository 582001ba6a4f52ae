/** Keeps work that the server doesn't have yet. */

/** A value that survives a reload, or a visit to another page, for as long as its tab is open. */
export class TabStorage<T> {
  readonly #key: string;

  /** The key names the user, so that whoever signs in next doesn't take over the work. */
  constructor(userId: string, subject: string) {
    this.#key = `kinescore:${userId}:${subject}`;
  }

  read(): T | undefined {
    const stored = sessionStorage.getItem(this.#key);
    return stored === null ? undefined : (JSON.parse(stored) as T);
  }

  /** Reads the value, and forgets it. */
  take(): T | undefined {
    const value = this.read();
    sessionStorage.removeItem(this.#key);
    return value;
  }

  write(value: T): void {
    sessionStorage.setItem(this.#key, JSON.stringify(value));
  }
}

export function warnBeforeLeaving(hasUnsavedWork: () => boolean): void {
  addEventListener("beforeunload", (event) => {
    if (hasUnsavedWork()) event.preventDefault();
  });
}
