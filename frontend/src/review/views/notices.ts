/** What the rater must know before anything else: jobs that failed, what wasn't seen, and what isn't saved. */

import { html, nothing, type TemplateResult } from "lit-html";
import type { Job } from "../../api/types";
import { alertBox, failureAlert } from "../../ui/feedback";
import type { Store } from "../store";

const STATUS_HEADINGS = { partial: "Only partly scored.", unscorable: "This recording can't be scored." };

export function notices(store: Store): TemplateResult {
  const { job, video_job, status, reason } = store.recording;
  return html`
    ${failedJob(store, job, "Scoring failed.")}
    ${failedJob(store, video_job, "The video couldn't be prepared.")}
    ${status === null || status === "scored" ? nothing : alertBox("warning", html`<b>${STATUS_HEADINGS[status]}</b> ${reason}`)}
  `;
}

/** These float over the page, since they come and go while the rater is aiming at a button. */
export function connectionNotice({ outbox, failure }: Store): unknown {
  if (!outbox.failure) return failure ? html`<div class="floating">${failureAlert(failure)}</div>` : nothing;
  const advice =
    outbox.failure.kind === "refused"
      ? "That change wasn't saved."
      : "Keep this tab open: your changes are kept here, and will be saved as soon as they can be.";
  return html`<div class="floating">${failureAlert(outbox.failure, advice)}</div>`;
}

function failedJob(store: Store, job: Job, heading: string): unknown {
  if (job.state !== "failed") return nothing;
  const retry = html`<button class="btn btn-sm" @click=${() => store.retryJobs()}>Try again</button>`;
  return alertBox("danger", html`<b>${heading}</b> ${job.error}`, store.recording.can_rate ? retry : nothing);
}
