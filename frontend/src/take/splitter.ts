/** A take, and what a person does to its parts. Each edit goes to the server at once, whose answer is shown. */

import { addPart, changePart, confirmTake, getTake, removePart, retryTake } from "../api/client";
import { ApiFailure, asFailure } from "../api/failure";
import { isFinished, type Progress, watchProgress } from "../api/progress";
import type { Part, Schemas, Take, Task } from "../api/types";
import { Clock } from "../review/playback/clock";

export type End = "start_s" | "end_s";

const NEW_PART_S = 20;

export class Splitter {
  readonly clock: Clock;
  readonly video = Object.assign(document.createElement("video"), { playsInline: true });
  /** Why the last edit wasn't made. */
  failure: ApiFailure | null = null;
  /** Why progress can't be shown. */
  trouble: ApiFailure | null = null;
  /** How many calls are under way or waiting. */
  saving = 0;
  /** An end that is being dragged, or whose new time the server hasn't answered yet. */
  moving: Partial<Record<End, number>> = {};
  #selectedId: string | undefined;
  #warning: ApiFailure | undefined;
  #calls: Promise<unknown> = Promise.resolve();

  constructor(
    public take: Take,
    readonly tasks: Task[],
    private readonly onChange: () => void,
  ) {
    this.clock = new Clock(take.duration_s, onChange);
    this.video.addEventListener("error", onChange);
  }

  get selected(): Part | undefined {
    return this.take.parts.find(({ id }) => id === this.#selectedId) ?? this.take.parts[0];
  }

  get canEdit(): boolean {
    return this.take.can_record && isFinished(this.take.job);
  }

  titleOf({ task }: Part): string {
    return this.tasks.find(({ name }) => name === task)?.title ?? task;
  }

  start(): void {
    this.#show(this.take);
    watchProgress({
      id: this.take.id,
      onProgress: (progress) => this.#onProgress(progress),
      onTrouble: (failure) => {
        this.trouble = failure;
        this.onChange();
      },
    });
  }

  select(part: Part): void {
    this.#selectedId = part.id;
    this.failure = null;
    this.clock.seek(part.start_s);
    this.onChange();
  }

  play(part: Part): void {
    this.select(part);
    this.clock.playRange(part.start_s, part.end_s);
  }

  /** Shows an end at a time, without saving it. */
  drag(end: End, time_s: number): void {
    this.moving = { [end]: Math.max(0, Math.min(time_s, this.take.duration_s)) };
    this.clock.pause();
    this.clock.seek(time_s);
    this.onChange();
  }

  async trim(part: Part, end: End, time_s: number): Promise<void> {
    const moving = (this.moving = { [end]: Number(time_s.toFixed(2)) });
    await this.change(part, moving);
    if (this.moving === moving) this.moving = {};
    this.onChange();
  }

  change(part: Part, change: Partial<Schemas["TakePartRequest"]>): Promise<void> {
    return this.#edit(() => {
      // An earlier edit may have been answered since this one was made.
      const { task, start_s, end_s } = this.take.parts.find(({ id }) => id === part.id) ?? part;
      return changePart(part.id, { task, start_s, end_s, ...change });
    });
  }

  /** It starts at the playhead, and stops short of the next part. */
  async add(task: string): Promise<void> {
    const { id, parts, duration_s } = this.take;
    const start_s = Number(this.clock.target_s.toFixed(2));
    const later_s = parts.map((part) => part.start_s).filter((time_s) => time_s > start_s);
    const end_s = Math.min(start_s + NEW_PART_S, duration_s, ...later_s);
    await this.#edit(async () => {
      const take = await addPart(id, { task, start_s, end_s });
      this.#selectedId = take.parts.find((part) => part.start_s === start_s)?.id;
      return take;
    });
  }

  remove(part: Part): Promise<void> {
    return this.#edit(() => removePart(part.id));
  }

  confirm(): Promise<void> {
    return this.#edit(() => {
      if (!this.failure || this.failure === this.#warning) return confirmTake(this.take.id);
      // Clicking the button also sends a time that was just typed, and its refusal must not go unseen.
      const advice = "Confirm again to go on with the parts as they are shown.";
      this.#warning = new ApiFailure("refused", `${this.failure.message} ${advice}`);
      return Promise.reject(this.#warning);
    });
  }

  retry(): Promise<void> {
    return this.#edit(() => retryTake(this.take.id));
  }

  refuse(reason: string): Promise<void> {
    return this.#edit(() => Promise.reject(new ApiFailure("refused", reason)));
  }

  async #edit(call: () => Promise<Take>): Promise<void> {
    this.saving++;
    this.onChange();
    await this.#inTurn(call, (failure) => (this.failure = failure));
    this.saving--;
    this.onChange();
  }

  /** One call at a time, so that an older answer never replaces a newer one. */
  #inTurn(call: () => Promise<Take>, onOutcome: (failure: ApiFailure | null) => void): Promise<unknown> {
    this.#calls = this.#calls.then(async () => {
      try {
        this.#show(await call());
        onOutcome(null);
      } catch (error) {
        onOutcome(asFailure(error));
      }
      this.onChange();
    });
    return this.#calls;
  }

  #onProgress({ job, video_job }: Progress): void {
    const phase = (...jobs: Progress["video_job"][]) => jobs.map((at) => `${at?.state} ${at?.stage}`).join();
    const movedOn = phase(job, video_job) !== phase(this.take.job, this.take.video_job);
    // Only the whole take says that work is over, since it brings the results along.
    if (movedOn || this.trouble)
      void this.#inTurn(
        () => getTake(this.take.id),
        (failure) => (this.trouble = failure),
      );
    else this.#show({ ...this.take, job, video_job });
  }

  #show(take: Take): void {
    this.take = take;
    if (take.video_url && !this.video.src) {
      this.video.src = take.video_url;
      this.clock.follow(this.video);
    }
    this.onChange();
  }
}
