/** Sends a rater's decisions in order, and keeps each one until the server has answered it. */

import { acceptPrediction, rateSegment } from "../api/client";
import { type ApiFailure, asFailure } from "../api/failure";
import type { Rating, Recording } from "../api/types";
import type { TabStorage } from "../ui/unsaved";

export type Decision =
  { kind: "rate"; segmentId: string; rating: Rating } | { kind: "accept-all"; predictionId: string };

export const RETRY_MS = 2000;

export class Outbox {
  readonly pending: Decision[];
  #obstacle: ApiFailure | null = null;
  #refusal: ApiFailure | null = null;
  #sending = false;

  constructor(
    private readonly storage: TabStorage<Decision[]>,
    private readonly onChange: (saved?: Recording) => void,
    private readonly onRefusal: () => void,
  ) {
    this.pending = storage.read() ?? [];
  }

  /** Why decisions wait, or else why one was dropped. A refusal stays until the rater's next decision. */
  get failure(): ApiFailure | null {
    return this.#obstacle ?? this.#refusal;
  }

  add(decision: Decision): void {
    this.#refusal = null;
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
    } catch (error) {
      const failure = asFailure(error);
      if (failure.kind !== "refused") {
        this.#obstacle = failure;
        this.onChange();
        return false;
      }
      this.#refusal = failure;
      this.onRefusal();
    }
    this.#obstacle = null;
    this.pending.shift();
    this.storage.write(this.pending);
    this.onChange(saved);
    return true;
  }
}

function send(decision: Decision): Promise<Recording> {
  return decision.kind === "rate"
    ? rateSegment(decision.segmentId, decision.rating)
    : acceptPrediction(decision.predictionId);
}
