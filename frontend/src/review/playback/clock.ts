/** The one clock. Every view draws the moment that it names, and none keeps time of its own. */

import { FrameTable } from "./frames";
import { type Source, TimerSource, VideoSource } from "./sources";

export class Clock {
  #source: Source;
  #frames: FrameTable | null = null;
  #shown_s = 0;
  #stopAt_s: number | null = null;

  constructor(
    readonly duration_s: number,
    private readonly onTick: () => void,
  ) {
    this.#source = new TimerSource(duration_s, this.#report);
  }

  /** The frame on show; null until the frames' times are known. */
  get frame(): number | null {
    return this.#frames?.at(this.#shown_s) ?? null;
  }

  /** When the frame on show starts. */
  get time_s(): number {
    return this.#frameStart_s(this.#shown_s);
  }

  /** As `time_s`, but during a seek it is already where the picture will be. */
  get target_s(): number {
    return this.#frameStart_s(this.#source.position_s);
  }

  /** Not rounded to a frame, for a second video to play along with. */
  get position_s(): number {
    return this.#source.position_s;
  }

  get playing(): boolean {
    return this.#source.playing;
  }

  get speed(): number {
    return this.#source.speed;
  }

  set speed(speed: number) {
    this.#source.speed = speed;
    this.onTick();
  }

  useFrameTimes(times_s: readonly number[]): void {
    this.#frames = new FrameTable(times_s, this.duration_s);
  }

  /** Follows this video from now on, or a timer if there is none, staying at the same moment. */
  follow(video: HTMLVideoElement | null): void {
    const { time_s, speed } = this;
    this.pause();
    this.#source = video
      ? new VideoSource(video, this.#report)
      : new TimerSource(this.duration_s, this.#report);
    this.#source.speed = speed;
    if (time_s > 0) this.seek(time_s);
  }

  toggle(): void {
    if (this.playing) this.pause();
    else this.#source.play();
  }

  pause(): void {
    this.#stopAt_s = null;
    this.#source.pause();
  }

  /** Plays a stretch, and stops on its last frame. */
  playRange(start_s: number, end_s: number): void {
    this.seek(start_s);
    this.#stopAt_s = end_s;
    this.#source.play();
  }

  /** Shows the first frame from this time on, so that the start of a segment lands inside the segment. */
  seek(time_s: number): void {
    this.#stopAt_s = null;
    const frames = this.#frames;
    this.#source.seek(
      frames ? frames.middle_s(frames.from(time_s)) : Math.max(0, Math.min(time_s, this.duration_s)),
    );
  }

  step(frameCount: number): void {
    const frames = this.#frames;
    if (!frames) return;
    this.pause();
    // Counting from where a seek is going lets quick presses add up.
    const from = frames.at(this.#source.position_s);
    this.#source.seek(frames.middle_s(frames.clamp(from + frameCount)));
  }

  #frameStart_s(time_s: number): number {
    return this.#frames?.start_s(this.#frames.at(time_s)) ?? time_s;
  }

  readonly #report = (shown_s: number): void => {
    this.#shown_s = shown_s;
    const stopAt_s = this.#stopAt_s;
    if (stopAt_s !== null && this.#source.position_s >= stopAt_s) {
      this.pause();
      const frames = this.#frames;
      if (frames) this.#source.seek(frames.middle_s(frames.clamp(frames.from(stopAt_s) - 1)));
    }
    this.onTick();
  };
}
