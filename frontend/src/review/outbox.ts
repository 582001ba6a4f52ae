/** Sends a rater's decisions in order, and keeps each one until the server has answered it. */

import { acceptRecording, rateSegment } from "../api/client";
import { type ApiFailure, asFailure } from "../api/failure";
import type { Rating, Recording } from "../api/types";
import type { TabStorage } from "../ui/unsaved";

export type Decision =
  { kind: "rate"; segmentId: string; rating: Rating } | { kind: "accept-all"; recordingId: string };

export const RETRY_MS = 2000;

export class Outbox {
  readonly pending: Decision[];
  /** Why the last attempt failed. A refusal stays until the next decision, as that one is dropped. */
  failure: ApiFailure | null = null;
  #sending = false;

  constructor(
    private readonly storage: TabStorage<Decision[]>,
    private readonly onChange: (saved?: Recording) => void,
  ) {
    this.pending = storage.read() ?? [];
  }

  add(decision: Decision): void {
    if (this.failure?.kind === "refused") this.failure = null;
    this.pending.push(decision);
    this.storage.write(this.pending);
    this.onChange();
    void this.flush();
  }

  async flush(): Promise<void> {
    if (this.#sending) return;
    this.#sending = true;
    while (this.pending[0]) {
      if (!(await this.#attempt(this.pending[0])))
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    this.#sending = false;
  }

  /** Says whether the server gave its final answer. */
  async #attempt(decision: Decision): Promise<boolean> {
    let saved: Recording | undefined;
    try {
      saved = await send(decision);
      if (this.failure?.kind !== "refused") this.failure = null;
    } catch (error) {
      this.failure = asFailure(error);
    }
    const answered = saved !== undefined || this.failure?.kind === "refused";
    if (answered) {
      this.pending.shift();
      this.storage.write(this.pending);
    }
    this.onChange(saved);
    return answered;
  }
}

function send(decision: Decision): Promise<Recording> {
  return decision.kind === "rate"
    ? rateSegment(decision.segmentId, decision.rating)
    : acceptRecording(decision.recordingId);
}
