/** Keeps a second video in step with the clock. It never moves the clock itself. */

import type { FrameTable } from "./frames";
import { VideoSource } from "./sources";

/** Less is made up by playing a little faster or slower, since a seek makes the picture stutter. */
const SEEK_BEYOND_S = 0.4;
const CATCH_UP_S = 0.4;

export class Follower {
  /** The time that is on show, on the video's own clock. */
  shown_s = 0;
  readonly #source: VideoSource;

  constructor(
    private readonly video: HTMLVideoElement,
    onFrame: () => void,
  ) {
    video.muted = true;
    this.#source = new VideoSource(video, (shown_s) => {
      this.shown_s = shown_s;
      onFrame();
    });
  }

  playAt(time_s: number, speed: number): void {
    if (this.video.seeking) return;
    const behind_s = time_s - this.video.currentTime;
    const far = Math.abs(behind_s) > SEEK_BEYOND_S;
    if (far) this.#source.seek(time_s);
    this.video.playbackRate = speed * (far ? 1 : Math.max(0.5, 1 + behind_s / CATCH_UP_S));
    if (!this.#source.playing && !this.video.ended) this.#source.play();
  }

  restAt(frames: FrameTable, frame: number): void {
    const moving = this.#source.playing;
    this.#source.pause();
    if (moving || frames.at(this.video.currentTime) !== frame) this.#source.seek(frames.middle_s(frame));
  }
}
