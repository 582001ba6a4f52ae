/** What the rater must know before anything else: jobs that failed, what wasn't seen, and what isn't saved. */

import { html, nothing, type TemplateResult } from "lit-html";
import { ref } from "lit-html/directives/ref.js";
import type { Job } from "../../api/types";
import { alertBox, failureAlert } from "../../ui/feedback";
import type { Store } from "../store";
import type { Workstation } from "../workstation";
import { SETUP_FIELDS } from "./setup";

const STATUS_HEADINGS = { partial: "Only partly scored.", unscorable: "This recording can't be scored." };

export function notices(workstation: Workstation): TemplateResult {
  const { store } = workstation;
  const { job, video_job, status, reason, outdated } = store.recording;
  return html`
    ${failedJob(store, job, outdated && status ? "Scoring failed, so these scores are out of date." : "Scoring failed.")}
    ${failedJob(store, video_job, "The video couldn't be prepared.")}
    ${status === null || status === "scored" ? nothing : alertBox("warning", html`<b>${STATUS_HEADINGS[status]}</b> ${reason}`, taskOffer(workstation) ?? cuesOffer(workstation))}
  `;
}

/** These float over the page, since they come and go while the rater is aiming at a button. */
export function connectionNotice({ outbox, failure }: Store): unknown {
  if (!outbox.failure) return failure ? failureAlert(failure) : nothing;
  const advice =
    outbox.failure.kind === "refused"
      ? "That change wasn't saved."
      : "Keep this tab open: your changes are kept here, and will be saved as soon as they can be.";
  return failureAlert(outbox.failure, advice);
}

export function correctionNotice({ corrections, settingUp }: Workstation): unknown {
  const { question, failure } = corrections;
  if (question) {
    const answers = html`
      <div class="btn-list flex-nowrap">
        <button class="btn btn-sm btn-primary" @click=${() => question.answer(true)}>Change anyway</button>
        <button class="btn btn-sm" ${ref(focus)} @click=${() => question.answer(false)}>Cancel</button>
      </div>
    `;
    return alertBox("warning", question.warning, answers);
  }
  if (!failure || (settingUp && failure.isAllAbout(SETUP_FIELDS))) return nothing;
  const dismiss = html`<button class="btn btn-sm" @click=${() => corrections.show(null)}>Dismiss</button>`;
  return failureAlert(failure, "That change wasn't made.", dismiss);
}

/** Once the element is in the page, which it isn't yet when a reference to it is given. */
function focus(element?: Element): void {
  if (element instanceof HTMLElement) queueMicrotask(() => element.focus());
}

function taskOffer(workstation: Workstation): TemplateResult | null {
  const { reason, can_record } = workstation.store.recording;
  if (!reason?.includes("looks like") || !can_record || workstation.settingUp) return null;
  function offer() {
    workstation.toggleSetup();
    void workstation.corrections.offerTasks();
  }
  return html`<button class="btn btn-sm" @click=${offer}>Change the task</button>`;
}

function cuesOffer(workstation: Workstation): unknown {
  const { missing, can_rate } = workstation.store.recording;
  if (missing !== "no_cues" || !can_rate || workstation.settingUp) return nothing;
  return html`<button class="btn btn-sm" @click=${() => workstation.toggleSetup()}>Add cues</button>`;
}

function failedJob(store: Store, job: Job, heading: string): unknown {
  if (job.state !== "failed") return nothing;
  const retry = html`<button class="btn btn-sm" @click=${() => store.retryJobs()}>Try again</button>`;
  return alertBox("danger", html`<b>${heading}</b> ${job.error}`, store.recording.can_rate ? retry : nothing);
}
