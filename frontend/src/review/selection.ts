/** Which segment is being rated. */

import type { Segment } from "../api/types";
import type { Clock } from "./playback/clock";
import { ROUNDING_S } from "./playback/frames";
import type { ShownSegment, Store } from "./store";

function contains({ start_s, end_s }: Segment, time_s: number): boolean {
  return start_s <= time_s + ROUNDING_S && time_s + ROUNDING_S < end_s;
}

export function segmentAt<T extends Segment>(segments: T[], time_s: number): T | undefined {
  return segments.findLast((segment) => !segment.whole && contains(segment, time_s));
}

export class Selection {
  /** Whether the pointer is over the rating buttons. */
  aiming = false;
  #item: string | undefined;
  #followed_s: number | undefined;

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
    private readonly onChange: () => void,
  ) {}

  get segment(): ShownSegment | undefined {
    const { segments } = this.store;
    return segments.find(({ item }) => item === this.#item) ?? segments[0];
  }

  choose(segment: Segment): void {
    this.#item = segment.item;
    this.clock.seek(segment.start_s);
    this.onChange();
  }

  neighbour(offset: number): ShownSegment | undefined {
    const { segments } = this.store;
    const id = this.segment?.id;
    return segments[segments.findIndex((segment) => segment.id === id) + offset];
  }

  move(offset: number): void {
    const neighbour = this.neighbour(offset);
    if (neighbour) this.choose(neighbour);
  }

  /** Moves to the segment under the playhead. Between segments it stays, so that their ends can be moved. */
  followClock(): void {
    const { time_s, target_s, playing } = this.clock;
    const { segments } = this.store.recording;
    const under = segmentAt(segments, time_s);
    const passing = under !== segmentAt(segments, target_s);
    if (time_s === this.#followed_s || passing) return;
    this.#followed_s = time_s;

    // A playing video must not change the segment under a pointer that is about to rate it.
    if (this.aiming && playing) return;
    const { segment } = this;
    if (under && !(segment && contains(segment, time_s))) this.#item = under.item;
  }
}
