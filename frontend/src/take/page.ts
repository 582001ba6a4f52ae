/** The take's video and timelines, beside its parts. */

import { html, nothing, type TemplateResult } from "lit-html";
import { guard } from "lit-html/directives/guard.js";
import { isFinished } from "../api/progress";
import type { EventOn } from "../forms/fields";
import { taskOptions } from "../forms/task";
import type { Clock } from "../review/playback/clock";
import { iconButton } from "../review/views/icons";
import { alertBox, failureAlert, jobBar } from "../ui/feedback";
import { clockTime, count, percent } from "../ui/format";
import { partList } from "./parts";
import type { Splitter } from "./splitter";
import { timelines } from "./timeline";

const SKIP_S = 2;

export function takePage(splitter: Splitter, sessionUrl: string): TemplateResult {
  const { take, clock, saving } = splitter;
  return html`
    ${notices(splitter)}
    <div class="take">
      <section class="card overflow-hidden" aria-label="Video">
        <div class="pane">${picture(splitter)}</div>
        <div class="transport tabular">
          ${controls(clock)}
          <b>${clockTime(clock.time_s)}</b>
          <span class="text-secondary me-auto">/ ${clockTime(take.duration_s)}</span>
          ${splitter.canEdit ? adder(splitter) : nothing}
        </div>
        ${timelines(splitter)}
      </section>
      <section class="card" aria-labelledby="parts-title">
        <div class="card-header justify-content-between">
          <h2 class="card-title" id="parts-title">Parts</h2>
          <span class="small text-secondary" ?hidden=${!splitter.canEdit}>
            ${saving > 0 ? "Saving…" : "Each change is saved at once"}
          </span>
        </div>
        <div class="part-list">${parts(splitter)}</div>
        ${footer(splitter, sessionUrl)}
      </section>
    </div>
  `;
}

function notices(splitter: Splitter): TemplateResult {
  const { take, trouble } = splitter;
  const retry = html`<button class="btn btn-sm" @click=${() => splitter.retry()}>Try again</button>`;
  const error = take.job.error ?? take.video_job?.error;
  const unheard = `The sound couldn't be heard, so the parts were found from the movement alone. ${take.hearing_error}`;
  return html`
    ${trouble ? failureAlert(trouble, "Progress can't be shown.") : nothing}
    ${error ? alertBox("danger", error, retry) : nothing}
    ${take.hearing_error ? alertBox("warning", unheard, retry) : nothing}
  `;
}

function picture({ take, video }: Splitter): unknown {
  const note = (text: string) => html`<p class="pane-note">${text}</p>`;
  if (video.error) return note("The video couldn't be played. Reload the page to try again.");
  if (take.video_url) return video;
  return note(
    isFinished(take.video_job)
      ? "There is no video to show."
      : `Preparing the video… ${percent(take.video_job?.progress ?? 0)}`,
  );
}

function controls(clock: Clock): TemplateResult {
  const skip = (by_s: number) => () => clock.seek(clock.target_s + by_s);
  return html`
    <div class="d-flex gap-1">
      ${iconButton({ icon: "previous", label: `Back ${SKIP_S} seconds`, action: skip(-SKIP_S) })}
      ${iconButton({
        icon: clock.playing ? "pause" : "play",
        label: clock.playing ? "Pause" : "Play the take",
        action: () => clock.toggle(),
        className: "btn-primary",
      })}
      ${iconButton({ icon: "next", label: `On ${SKIP_S} seconds`, action: skip(SKIP_S) })}
    </div>
  `;
}

function adder(splitter: Splitter): TemplateResult {
  function add(event: EventOn<HTMLFormElement>) {
    event.preventDefault();
    void splitter.add(new FormData(event.currentTarget).get("task") as string);
  }

  // Its choice is the browser's to keep, so it isn't drawn again with each frame.
  const options = guard([], () => taskOptions(splitter.tasks, ""));
  return html`
    <form class="part-adder" @submit=${add}>
      <select class="form-select form-select-sm" name="task" aria-label="Task of a new part" required>
        <option value="">A task that was missed</option>
        ${options}
      </select>
      <button class="btn btn-sm">Add a part here</button>
    </form>
  `;
}

function parts(splitter: Splitter): unknown {
  const { job, parts } = splitter.take;
  if (!isFinished(job))
    return html`<div class="card-body">
      ${jobBar(job)}
      <p class="small text-secondary mt-2 mb-0">You can leave this page: the work goes on.</p>
    </div>`;
  if (parts.length > 0) return partList(splitter);
  return html`<div class="card-body">
    <b>No parts</b>
    <p class="text-secondary mb-0" ?hidden=${!splitter.canEdit}>
      To add one, move the video to where a task starts, and choose the task and <b>Add a part here</b>.
    </p>
  </div>`;
}

function footer(splitter: Splitter, sessionUrl: string): unknown {
  const { take, failure } = splitter;
  const waiting = take.parts.filter(({ job }) => !job).length;
  const cutting = take.parts.some(({ job }) => !isFinished(job));
  const confirm = html`
    <button class="btn btn-primary" @click=${() => splitter.confirm()}>
      Confirm ${count(waiting, "part")}
    </button>
    <span class="small text-secondary">Each is cut out as a recording, and scored.</span>
  `;
  return html`
    <div class="card-footer part-footer">
      ${failure ? failureAlert(failure, failure.kind === "refused" ? "" : "Your last change isn't saved.") : nothing}
      ${cutting && take.video_job ? html`<div>${jobBar(take.video_job)}</div>` : nothing}
      <div class="d-flex flex-wrap align-items-center gap-2">
        ${waiting > 0 && splitter.canEdit ? confirm : html`<a class="btn" href=${sessionUrl}>Back to the session</a>`}
      </div>
    </div>
  `;
}
