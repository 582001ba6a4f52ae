/** What moves the clock: a video, or a timer where there is none. */

/** Called with the time that is on show, whenever that or `playing` changes. */
export type Report = (shown_s: number) => void;

export interface Source {
  readonly playing: boolean;
  /** Where it is or, during a seek, where it is going. */
  readonly position_s: number;
  /** As a share of real time. */
  speed: number;
  play(): void;
  pause(): void;
  seek(time_s: number): void;
}

export class VideoSource implements Source {
  #shown_s = 0;
  #sought_s: number | null = null;

  constructor(
    private readonly video: HTMLVideoElement,
    report: Report,
  ) {
    // `currentTime` runs ahead of the picture; only this callback tells which frame is presented.
    const presented: VideoFrameRequestCallback = (_now, { mediaTime }) => {
      video.requestVideoFrameCallback(presented);
      this.#shown_s = mediaTime;
      report(mediaTime);
    };
    video.requestVideoFrameCallback(presented);
    video.addEventListener("play", () => (this.#sought_s = null));
    for (const event of ["play", "pause"]) video.addEventListener(event, () => report(this.#shown_s));
  }

  get playing(): boolean {
    return !this.video.paused;
  }

  get speed(): number {
    return this.video.playbackRate;
  }

  set speed(speed: number) {
    // Loading a video sets its rate back to the default one.
    this.video.playbackRate = this.video.defaultPlaybackRate = speed;
  }

  get position_s(): number {
    // A pause can leave `currentTime` a frame away from the picture, and a step from there would skip one.
    return this.playing ? this.video.currentTime : (this.#sought_s ?? this.#shown_s);
  }

  play(): void {
    // It is rejected by a pause that comes first, and by a broken file, which the `error` event reports.
    this.video.play().catch(() => undefined);
  }

  pause(): void {
    this.video.pause();
  }

  seek(time_s: number): void {
    this.#sought_s = this.playing ? null : time_s;
    this.video.currentTime = time_s;
  }
}

export class TimerSource implements Source {
  position_s = 0;
  speed = 1;
  #request: number | null = null;

  constructor(
    private readonly duration_s: number,
    private readonly report: Report,
  ) {}

  get playing(): boolean {
    return this.#request !== null;
  }

  play(): void {
    if (this.playing) return;
    if (this.position_s >= this.duration_s) this.position_s = 0;
    let last_ms = performance.now();
    const advance = () => {
      const now_ms = performance.now();
      const time_s = Math.min(this.position_s + (this.speed * (now_ms - last_ms)) / 1000, this.duration_s);
      last_ms = now_ms;
      this.#request = time_s < this.duration_s ? requestAnimationFrame(advance) : null;
      this.seek(time_s);
    };
    advance();
  }

  pause(): void {
    if (this.#request !== null) cancelAnimationFrame(this.#request);
    this.#request = null;
    this.report(this.position_s);
  }

  seek(time_s: number): void {
    this.position_s = time_s;
    this.report(time_s);
  }
}
