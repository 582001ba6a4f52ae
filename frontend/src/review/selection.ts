/** Which segment is being rated. */

import type { Segment } from "../api/types";
import type { Clock } from "./playback/clock";
import { ROUNDING_S } from "./playback/frames";
import type { ShownSegment, Store } from "./store";

export function segmentAt<T extends Segment>(segments: T[], time_s: number): T | undefined {
  return segments.findLast(({ start_s, end_s }) => start_s <= time_s + ROUNDING_S && time_s < end_s);
}

export class Selection {
  /** Whether the pointer is over the rating buttons. */
  aiming = false;
  #id: string | undefined;
  #followed_s: number | undefined;

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
    private readonly onChange: () => void,
  ) {}

  get segment(): ShownSegment | undefined {
    const { segments } = this.store;
    return segments.find(({ id }) => id === this.#id) ?? segments[0];
  }

  choose(segment: Segment): void {
    this.#id = segment.id;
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

  /**
   * Moves to the segment under the playhead, with two exceptions. In a timed task the rater takes the
   * playhead outside a segment to find its ends. And a playing video must not change the segment under a
   * pointer that is about to rate it.
   */
  followClock(): void {
    const { time_s, playing } = this.clock;
    if (time_s === this.#followed_s) return;
    this.#followed_s = time_s;
    if (this.store.recording.task.timed || (this.aiming && playing)) return;
    this.#id = segmentAt(this.store.recording.segments, time_s)?.id ?? this.#id;
  }
}
