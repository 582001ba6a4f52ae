/** The recording under review, kept in step with the server as jobs run and ratings are saved. */

import { getRecording, retryRecording } from "../api/client";
import { type ApiFailure, asFailure } from "../api/failure";
import { isFinished, type Progress, watchProgress } from "../api/progress";
import type { Rating, Recording, Segment } from "../api/types";
import type { TabStorage } from "../ui/unsaved";
import { type Decision, Outbox, RETRY_MS } from "./outbox";
import { Pose } from "./playback/pose";

/** A segment as the rater last left it, whether or not the server has that yet. */
export type ShownSegment = Segment & { unsaved: boolean };

export class Store {
  readonly outbox: Outbox;
  pose: Pose | null = null;
  /** Why the recording or its pose couldn't be fetched, or its job started again. */
  failure: ApiFailure | null = null;
  #poseUrl: string | null = null;
  #revision = 0;
  #stopWatching: (() => void) | null = null;

  constructor(
    public recording: Recording,
    storage: TabStorage<Decision[]>,
    private readonly onChange: () => void,
  ) {
    this.outbox = new Outbox(storage, (saved) => (saved ? this.#adopt(saved) : onChange()));
  }

  start(): void {
    this.#adopt(this.recording);
    void this.outbox.flush();
  }

  get segments(): ShownSegment[] {
    return this.recording.segments.map((segment) =>
      this.outbox.pending.reduce(applied, { ...segment, unsaved: false }),
    );
  }

  /** Rates a segment as it stands, but for the change. With no change, that accepts it. */
  rate(segment: Segment, change: Partial<Rating> = {}): void {
    const { observed, qualities, start_s, end_s } = segment;
    const bounds = this.recording.task.timed ? { start_s, end_s } : {};
    this.outbox.add({
      kind: "rate",
      segmentId: segment.id,
      rating: { observed, qualities, ...bounds, ...change },
    });
  }

  acceptAll(): void {
    this.outbox.add({ kind: "accept-all", recordingId: this.recording.id });
  }

  async retryJobs(): Promise<void> {
    try {
      this.#adopt(await retryRecording(this.recording.id));
    } catch (error) {
      this.failure = asFailure(error);
      this.onChange();
    }
  }

  #adopt(recording: Recording): void {
    this.recording = recording;
    this.failure = null;
    this.#revision++;
    if (isFinished(recording.job) && isFinished(recording.video_job)) {
      this.#stopWatching?.();
      this.#stopWatching = null;
    } else {
      this.#stopWatching ??= watchProgress(recording.id, (progress) => this.#progressed(progress));
    }
    this.onChange();
    if (recording.pose_url && recording.pose_url !== this.#poseUrl) void this.#loadPose(recording.pose_url);
  }

  #progressed(progress: Progress): void {
    for (const name of ["job", "video_job"] as const) {
      // A job counts as finished here only once its results have been fetched with it.
      if (!isFinished(progress[name])) this.recording = { ...this.recording, [name]: progress[name] };
      else if (!isFinished(this.recording[name])) void this.#refresh();
    }
    this.onChange();
  }

  async #refresh(): Promise<void> {
    const revision = this.#revision;
    try {
      const recording = await getRecording(this.recording.id);
      // An answer that overtook this one may hold a newer rating, or an older job.
      if (revision === this.#revision) this.#adopt(recording);
      else await this.#refresh();
    } catch (error) {
      this.#recover(asFailure(error));
    }
  }

  async #loadPose(url: string): Promise<void> {
    this.#poseUrl = url;
    try {
      this.pose = await Pose.load(url);
      this.onChange();
    } catch (error) {
      this.#poseUrl = null;
      this.#recover(asFailure(error));
    }
  }

  #recover(failure: ApiFailure): void {
    this.failure = failure;
    if (failure.kind !== "refused") setTimeout(() => void this.#refresh(), RETRY_MS);
    this.onChange();
  }
}

function applied(segment: ShownSegment, decision: Decision): ShownSegment {
  if (decision.kind === "accept-all") return { ...segment, unsaved: segment.unsaved || !segment.rated };
  return decision.segmentId === segment.id ? { ...segment, ...decision.rating, unsaved: true } : segment;
}
