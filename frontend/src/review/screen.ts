/** One view's video, and what is drawn over it. */

import type { View } from "../api/types";
import type { Clock } from "./playback/clock";
import { Follower } from "./playback/follower";
import { FrameTable } from "./playback/frames";
import type { Figures } from "./store";
import { Overlay } from "./views/overlay";

export class Screen {
  readonly overlay = new Overlay();
  video: HTMLVideoElement | "waiting" | "failed" = "waiting";
  protected figures: Figures | undefined;

  constructor(
    public view: View,
    /** Called with the video once it is opened, and with null if it fails. */
    private readonly onVideo: (video: HTMLVideoElement | null) => void,
  ) {}

  update(view: View, figures: Figures | undefined): void {
    this.view = view;
    this.figures = figures;
    if (view.video_url && this.video === "waiting") this.open(view.video_url);
  }

  draw(frame: number | null): void {
    if (this.figures) this.overlay.draw(this.view, this.figures, frame);
  }

  protected open(url: string): HTMLVideoElement {
    const video = Object.assign(document.createElement("video"), {
      preload: "auto",
      playsInline: true,
      src: url,
    });
    video.addEventListener("error", () => {
      this.video = "failed";
      this.onVideo(null);
    });
    this.video = video;
    this.onVideo(video);
    return video;
  }
}

export class SideScreen extends Screen {
  /** Whether the side camera was running at the clock's moment. */
  filming = true;
  #follower: Follower | undefined;
  #frames: FrameTable | undefined;

  /** How long a frame lasts, on average; undefined until the frames' times are known. */
  get frame_s(): number | undefined {
    return this.#frames && this.view.duration_s / this.#frames.length;
  }

  override update(view: View, figures: Figures | undefined): void {
    super.update(view, figures);
    if (figures) this.#frames ??= new FrameTable(figures.pose.index.time_s, view.duration_s);
  }

  /** Front time = side time + `offset_s`. */
  keepTo(clock: Clock, offset_s: number): void {
    const frames = this.#frames;
    if (!frames) return;
    const time_s = clock.target_s - offset_s + (this.frame_s ?? 0) / 2;
    const nearest = frames.at(time_s);
    this.filming = time_s >= 0 && time_s < this.view.duration_s;
    if (typeof this.video === "object") {
      if (clock.playing && this.filming) this.#follower?.playAt(clock.position_s - offset_s, clock.speed);
      else this.#follower?.restAt(frames, nearest);
      this.#drawShown();
    } else {
      this.draw(this.filming ? nearest : null);
    }
  }

  protected override open(url: string): HTMLVideoElement {
    const video = super.open(url);
    this.#follower = new Follower(video, () => this.#drawShown());
    return video;
  }

  #drawShown(): void {
    if (this.#frames && this.#follower)
      this.draw(this.filming ? this.#frames.at(this.#follower.shown_s) : null);
  }
}
