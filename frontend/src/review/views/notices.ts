/** What the rater must know before anything else: jobs that failed, what wasn't seen, and what isn't saved. */

import { html, nothing, type TemplateResult } from "lit-html";
import { ref } from "lit-html/directives/ref.js";
import { isFinished } from "../../api/progress";
import { alertBox, failureAlert } from "../../ui/feedback";
import type { Store } from "../store";
import type { Workstation } from "../workstation";

const STATUS_HEADINGS = { partial: "Only partly scored.", unscorable: "This recording can't be scored." };

/** Their refusals are shown beside them. */
const FIELDS = { rating: [], setup: ["side_video"], cues: ["cues"] };

export function notices(workstation: Workstation): TemplateResult {
  const { store } = workstation;
  const { job, video_job, hearing_error, status, reason, outdated, cue_source, cues } = store.recording;
  const awaitsCues = cue_source === "sound" && cues.length === 0 && !isFinished(job);
  return html`
    ${failed(store, job.error, outdated && status ? "Scoring failed, so these scores are out of date." : "Scoring failed.")}
    ${failed(store, video_job?.error, "The video couldn't be prepared.")}
    ${failed(store, hearing_error, "The cues couldn't be heard.")}
    ${status === null || status === "scored" || awaitsCues ? nothing : alertBox("warning", html`<b>${STATUS_HEADINGS[status]}</b> ${reason}`, remedies(workstation))}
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

export function correctionNotice({ corrections, panel }: Workstation): unknown {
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
  if (!failure || failure.isAllAbout(FIELDS[panel])) return nothing;
  const dismiss = html`<button class="btn btn-sm" @click=${() => corrections.show(null)}>Dismiss</button>`;
  return failureAlert(failure, "That change wasn't made.", dismiss);
}

/** Once the element is in the page, which it isn't yet when a reference to it is given. */
function focus(element?: Element): void {
  if (element instanceof HTMLElement) queueMicrotask(() => element.focus());
}

/** Whatever kept a recording from being scored in full, the wrong task or cues may be behind it. */
function remedies(workstation: Workstation): unknown {
  const { missing, can_rate, can_record } = workstation.store.recording;
  if (workstation.panel !== "rating") return nothing;
  function offerTasks() {
    workstation.open("setup");
    void workstation.corrections.offerTasks();
  }
  const cues = html`<button class="btn btn-sm" @click=${() => workstation.open("cues")}>Add cues</button>`;
  const task = html`<button class="btn btn-sm" @click=${offerTasks}>Change the task</button>`;
  return html`<div class="btn-list flex-nowrap">
    ${missing === "no_cues" && can_rate ? cues : nothing} ${can_record ? task : nothing}
  </div>`;
}

function failed(store: Store, error: string | null | undefined, heading: string): unknown {
  if (!error) return nothing;
  const retry = html`<button class="btn btn-sm" @click=${() => store.retryJobs()}>Try again</button>`;
  return alertBox("danger", html`<b>${heading}</b> ${error}`, store.recording.can_rate ? retry : nothing);
}
