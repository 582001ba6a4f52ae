/** Joins the recording, the clock and the views. Any change, of data or of time, redraws through one method. */

import { render } from "lit-html";
import type { Recording } from "../api/types";
import type { TabStorage } from "../ui/unsaved";
import type { Decision } from "./outbox";
import { Clock } from "./playback/clock";
import type { Pose } from "./playback/pose";
import { Selection } from "./selection";
import { Store } from "./store";
import type { ScoreChart } from "./views/chart";
import { Overlay } from "./views/overlay";
import { page } from "./views/page";
import type { PoseScene } from "./views/scene";

/** A view whose library is large, and is fetched only once there is something to show in it. */
export type Lazy<T> = T | "waiting" | "loading" | "failed";

export class Workstation {
  readonly store: Store;
  readonly clock: Clock;
  readonly selection: Selection;
  readonly overlay = new Overlay();
  video: HTMLVideoElement | "waiting" | "failed" = "waiting";
  scene: Lazy<PoseScene> = "waiting";
  chart: Lazy<ScoreChart> = "waiting";
  #pose: Pose | null = null;

  constructor(
    private readonly root: HTMLElement,
    recording: Recording,
    storage: TabStorage<Decision[]>,
  ) {
    this.store = new Store(recording, storage, () => this.#takeUpData());
    this.clock = new Clock(recording.duration_s, this.draw);
    this.selection = new Selection(this.store, this.clock, this.draw);
  }

  readonly draw = (): void => {
    const { pose, recording } = this.store;
    const { frame } = this.clock;
    this.selection.followClock();
    if (pose && frame !== null) {
      this.overlay.draw(pose, frame);
      if (typeof this.scene === "object") this.scene.show(frame);
    }
    render(page(this), this.root);
    if (typeof this.chart === "object") this.chart.show(recording);
  };

  #takeUpData(): void {
    const { pose, recording } = this.store;
    if (recording.video_url && this.video === "waiting") this.#openVideo(recording.video_url);
    if (pose && pose !== this.#pose) {
      this.#pose = pose;
      this.clock.useFrameTimes(pose.index.time_s);
      void this.#openScene(pose);
    }
    if (recording.segments.length > 0 && this.chart === "waiting") void this.#openChart();
    this.draw();
  }

  #openVideo(url: string): void {
    const video = Object.assign(document.createElement("video"), {
      preload: "auto",
      playsInline: true,
      src: url,
    });
    video.addEventListener("error", () => {
      this.video = "failed";
      this.clock.follow(null);
      this.draw();
    });
    this.video = video;
    this.clock.follow(video);
  }

  async #openScene(pose: Pose): Promise<void> {
    this.scene = "loading";
    this.scene = await import("./views/scene").then(
      ({ PoseScene }) => PoseScene.create(pose) ?? ("failed" as const),
      () => "failed" as const,
    );
    this.draw();
  }

  async #openChart(): Promise<void> {
    this.chart = "loading";
    this.chart = await import("./views/chart").then(
      ({ ScoreChart }) => new ScoreChart(),
      () => "failed" as const,
    );
    this.draw();
  }
}
