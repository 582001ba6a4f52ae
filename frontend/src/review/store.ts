/** The recording under review, kept in step with the server as jobs run and ratings are saved. */

import { getHearing, getRecording, retryRecording } from "../api/client";
import { type ApiFailure, asFailure } from "../api/failure";
import { isFinished, type Progress, watchProgress } from "../api/progress";
import type { Hearing, Rating, Recording, Segment, View } from "../api/types";
import type { TabStorage } from "../ui/unsaved";
import { type Decision, Outbox, RETRY_MS } from "./outbox";
import { People } from "./playback/people";
import { Pose } from "./playback/pose";

/** A segment as the rater last left it, whether or not the server has that yet. */
export type ShownSegment = Segment & { unsaved: boolean };

/** What is drawn over a view. Where only one person was found, there are no others to show. */
export interface Figures {
  pose: Pose;
  people: People | null;
}

export class Store {
  readonly outbox: Outbox;
  /** By the view's id. */
  readonly figures = new Map<string, Figures>();
  /** What the sound track holds; null if it hasn't been heard, or the role doesn't include it. */
  hearing: Hearing | null = null;
  /** Why the recording or its pose couldn't be fetched, or its job started again. */
  failure: ApiFailure | null = null;
  readonly #poseUrls = new Map<string, string>();
  #hearingUrl: string | null = null;
  #revision = 0;
  #stopWatching: (() => void) | null = null;

  constructor(
    public recording: Recording,
    storage: TabStorage<Decision[]>,
    private readonly onChange: () => void,
  ) {
    this.outbox = new Outbox(
      storage,
      (saved) => (saved ? this.adopt(saved) : onChange()),
      // The cause may be a change that this page hasn't heard of.
      () => void this.#refresh(),
    );
  }

  start(): void {
    this.adopt(this.recording);
    void this.outbox.flush();
  }

  get segments(): ShownSegment[] {
    const { segments, prediction_id } = this.recording;
    const decisions = this.outbox.pending.filter(
      (decision) => decision.kind === "rate" || decision.predictionId === prediction_id,
    );
    return segments.map((segment) => decisions.reduce(applied, { ...segment, unsaved: false }));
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
    const predictionId = this.recording.prediction_id;
    if (predictionId) this.outbox.add({ kind: "accept-all", predictionId });
  }

  async retryJobs(): Promise<void> {
    try {
      this.adopt(await retryRecording(this.recording.id));
    } catch (error) {
      this.#show(asFailure(error));
    }
  }

  adopt(recording: Recording): void {
    this.recording = recording;
    this.failure = null;
    this.#revision++;
    // Watching anew makes the server repeat the state, which a quick job can leave and return to unseen.
    this.#stopWatching?.();
    this.#stopWatching =
      isFinished(recording.job) && isFinished(recording.video_job)
        ? null
        : watchProgress({
            id: recording.id,
            onProgress: (progress) => this.#progressed(progress),
            onTrouble: (failure) => this.#show(failure),
          });
    this.onChange();
    for (const view of recording.views) void this.#loadFigures(view);
    void this.#loadHearing(recording.views[0]?.hearing_url ?? null);
  }

  #progressed(progress: Progress): void {
    if (this.failure?.kind !== "refused") this.failure = null;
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
      if (revision === this.#revision) this.adopt(recording);
      else await this.#refresh();
    } catch (error) {
      this.#recover(asFailure(error));
    }
  }

  async #loadFigures({ id, pose_url, boxes_url, people: { length } }: View): Promise<void> {
    if (!pose_url || pose_url === this.#poseUrls.get(id)) return;
    this.#poseUrls.set(id, pose_url);
    const overtaken = () => pose_url !== this.#poseUrls.get(id);
    try {
      const known = this.figures.get(id)?.people;
      const [pose, people] = await Promise.all([
        Pose.load(pose_url),
        known ?? (boxes_url && length > 1 ? People.load(boxes_url, length) : null),
      ]);
      if (overtaken()) return;
      this.figures.set(id, { pose, people });
      this.onChange();
    } catch (error) {
      if (overtaken()) return;
      this.#poseUrls.delete(id);
      this.#recover(asFailure(error));
    }
  }

  async #loadHearing(url: string | null): Promise<void> {
    if (!url || url === this.#hearingUrl) return;
    this.#hearingUrl = url;
    try {
      const hearing = await getHearing(url);
      if (url !== this.#hearingUrl) return;
      this.hearing = hearing;
      this.onChange();
    } catch (error) {
      this.#hearingUrl = null;
      this.#recover(asFailure(error));
    }
  }

  #recover(failure: ApiFailure): void {
    if (failure.kind !== "refused") setTimeout(() => void this.#refresh(), RETRY_MS);
    this.#show(failure);
  }

  #show(failure: ApiFailure): void {
    this.failure = failure;
    this.onChange();
  }
}

function applied(segment: ShownSegment, decision: Decision): ShownSegment {
  if (decision.kind === "accept-all") return { ...segment, unsaved: segment.unsaved || !segment.rated };
  return decision.segmentId === segment.id ? { ...segment, ...decision.rating, unsaved: true } : segment;
}
