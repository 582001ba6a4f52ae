/** The cues as they are being edited. They are a draft, which outlasts a reload, until they are saved. */

import type { Cue } from "../api/types";
import type { TabStorage } from "../ui/unsaved";
import type { Clock } from "./playback/clock";
import type { Store } from "./store";

/** The keys that add the task's cue words, in their order. */
export const WORD_KEYS = "123456789";
export const NEXT_KEY = "f";

const byTime = (one: Cue, other: Cue) => one.time_s - other.time_s;
const toTheMs = ({ time_s, cue }: Cue): Cue => ({ time_s: Number(time_s.toFixed(3)), cue });

export class CueDraft {
  /** A position in `cues`. Those are not kept in order of time, so that one can be dragged past another. */
  #selected: number | null = null;
  #draft: Cue[] | undefined;
  #earlier: (Cue[] | undefined)[] = [];

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
    private readonly storage: TabStorage<Cue[]>,
    private readonly onChange: () => void,
  ) {
    this.#draft = storage.read();
  }

  get cues(): Cue[] {
    return this.#draft ?? this.store.recording.cues;
  }

  get inOrder(): Cue[] {
    return this.cues.toSorted(byTime);
  }

  get edited(): boolean {
    return this.#draft !== undefined;
  }

  get canUndo(): boolean {
    return this.#earlier.length > 0;
  }

  get selected(): Cue | undefined {
    return this.#selected === null ? undefined : this.cues[this.#selected];
  }

  /** What the form has after as many cues as lie before the frame on show. */
  get next(): string | undefined {
    const { order, form_cues } = this.store.recording.task;
    const before = this.cues.filter(({ time_s }) => time_s < this.#now_s).length;
    return order[before] ?? form_cues[before]?.cue;
  }

  select(cue: Cue): void {
    this.#selected = this.cues.indexOf(cue);
    this.onChange();
  }

  /** Adds a cue at the frame on show. */
  tap(cue: string | undefined): void {
    if (cue) this.add([{ time_s: this.#now_s, cue }]);
  }

  /** Each takes the place of any cue at the same time. */
  add(cues: Cue[]): void {
    const added = cues.map(toTheMs);
    const all = [...this.cues.filter((cue) => !added.some(({ time_s }) => time_s === cue.time_s)), ...added];
    this.#selected = all.length - 1;
    this.#write(all);
  }

  replace(cues: Cue[]): void {
    this.#selected = null;
    this.#write(cues.map(toTheMs));
  }

  startFormHere(): void {
    const { form_cues } = this.store.recording.task;
    this.replace(form_cues.map(({ time_s, cue }) => ({ time_s: time_s + this.#now_s, cue })));
  }

  shiftAll(by_s: number): void {
    const shift_s = Math.max(by_s, -Math.min(...this.cues.map(({ time_s }) => time_s)));
    this.#write(this.cues.map(({ time_s, cue }) => toTheMs({ time_s: time_s + shift_s, cue })));
  }

  /** Moves the selected cue, and shows its frame. A move that `goesOn` is undone with the one before it. */
  moveTo(time_s: number, goesOn = false): void {
    const { selected } = this;
    if (!selected) return;
    const moved = toTheMs({ ...selected, time_s: Math.max(0, Math.min(time_s, this.clock.duration_s)) });
    if (this.cues.some((cue) => cue.time_s === moved.time_s)) return;
    this.#write(this.#with(moved), goesOn);
    this.clock.seek(moved.time_s);
  }

  reword(cue: string): void {
    if (this.selected) this.#write(this.#with({ ...this.selected, cue }));
  }

  remove(): void {
    const { selected } = this;
    if (selected) this.replace(this.cues.filter((cue) => cue !== selected));
  }

  undo(): void {
    if (!this.canUndo) return;
    this.#selected = null;
    this.#keep(this.#earlier.pop());
  }

  /** Goes back to the cues that the server has. */
  discard(): void {
    this.#selected = null;
    this.#earlier = [];
    this.#keep(undefined);
  }

  get #now_s(): number {
    // While paused, a seek may still be on its way to the frame that was asked for.
    const { playing, time_s, target_s } = this.clock;
    return Number((playing ? time_s : target_s).toFixed(3));
  }

  #with(changed: Cue): Cue[] {
    return this.cues.map((cue, index) => (index === this.#selected ? changed : cue));
  }

  #write(cues: Cue[], goesOn = false): void {
    if (!goesOn || !this.canUndo) this.#earlier.push(this.#draft);
    this.#keep(cues);
  }

  #keep(draft: Cue[] | undefined): void {
    this.#draft = draft;
    if (draft) this.storage.write(draft);
    else this.storage.take();
    this.onChange();
  }
}
