/** The time of every frame. Frames need not be evenly spaced, so nothing here knows a frame rate. */

/** Containers and browsers round timestamps, some to the millisecond. */
export const ROUNDING_S = 0.002;

export class FrameTable {
  constructor(
    private readonly times_s: readonly number[],
    private readonly duration_s: number,
  ) {}

  get length(): number {
    return this.times_s.length;
  }

  start_s(frame: number): number {
    return this.times_s[frame] ?? this.duration_s;
  }

  /** Where to seek to: at a frame's edge, browsers differ on which picture they show. */
  middle_s(frame: number): number {
    return (this.start_s(frame) + Math.max(this.start_s(frame), this.start_s(frame + 1))) / 2;
  }

  /** The frame that is showing at this time. */
  at(time_s: number): number {
    return this.clamp(this.#countBefore(time_s + ROUNDING_S) - 1);
  }

  /** The first frame that starts at this time or later. */
  from(time_s: number): number {
    return this.clamp(this.#countBefore(time_s - ROUNDING_S));
  }

  clamp(frame: number): number {
    return Math.max(0, Math.min(frame, this.length - 1));
  }

  #countBefore(time_s: number): number {
    let [low, high] = [0, this.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.start_s(middle) < time_s) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
