/** How a segment is named and marked, wherever it appears. */

import { html, type TemplateResult } from "lit-html";
import type { Segment, Task } from "../../api/types";
import { NOT_SEEN } from "../../ui/format";
import type { ShownSegment } from "../store";

type Outcome = "full" | "part" | "zero" | "unpointed" | "unseen";

export const OUTCOME_COLOURS: Record<Outcome, string> = {
  full: "#7cc79a",
  part: "#f3c969",
  zero: "#f0a3a3",
  unpointed: "#9cc3ee",
  unseen: "#d5dae1",
};

export function outcomeOf(task: Task, { expected, observed, points }: Segment): Outcome {
  if (observed === null) return "unseen";
  if (points === null) return expected === null || observed === expected ? "unpointed" : "zero";
  if (points === 0) return "zero";
  return points === task.max_points ? "full" : "part";
}

export function responseLabel(task: Task, response: string | null): string {
  if (response === null) return NOT_SEEN;
  return task.responses.find(({ name }) => name === response)?.label ?? response;
}

/** The response with its qualities, as in "Knees, self-corrected". */
export function observationLabel(
  task: Task,
  { observed, qualities }: Pick<Segment, "observed" | "qualities">,
): string {
  const labels = task.qualities
    .filter(({ name }) => qualities.includes(name))
    .map(({ label }) => label.toLowerCase());
  return [responseLabel(task, observed), ...labels].join(", ");
}

export function isCorrected(segment: Segment): boolean {
  const essence = ({ observed, qualities, start_s, end_s }: Segment["machine"]) =>
    JSON.stringify([observed, qualities.toSorted(), start_s, end_s]);
  return essence(segment) !== essence(segment.machine);
}

export function isDoubtful(segment: Segment): boolean {
  return segment.needs_review && !segment.rated;
}

export function badge(colour: string, text: string): TemplateResult {
  return html`<span class="badge bg-${colour}-lt">${text}</span>`;
}

export function stateBadge(segment: ShownSegment): TemplateResult {
  if (segment.unsaved) return badge("red", "Unsaved");
  if (segment.rated) return isCorrected(segment) ? badge("blue", "Corrected") : badge("green", "Accepted");
  return segment.needs_review ? badge("orange", "Needs review") : badge("secondary", "Provisional");
}

/** A doubt of the machine's, and the button that settles it for those who may. */
export function doubtPrompt(text: string, confirm: (() => void) | null, details = ""): TemplateResult {
  return html`
    <div class="d-flex align-items-center gap-2 ms-auto" title=${details}>
      ${badge("orange", text)}
      ${confirm && html`<button class="btn btn-sm" @click=${confirm}>Confirm</button>`}
    </div>
  `;
}
