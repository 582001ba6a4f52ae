/** What the recording is scored from, for when the upload got it wrong: task, mirroring, side video. */

import { html, nothing, type TemplateResult } from "lit-html";
import { live } from "lit-html/directives/live.js";
import type { Recording, View } from "../../api/types";
import { type EventOn, mirroredLabel, videoField } from "../../forms/fields";
import { taskField } from "../../forms/task";
import { uploadBar } from "../../ui/feedback";
import { count, dateTime } from "../../ui/format";
import type { Corrections } from "../corrections";
import type { Workstation } from "../workstation";

export function setupCard(workstation: Workstation): TemplateResult {
  const { store, corrections, side, front } = workstation;
  const { recording } = store;
  const filmed = !front.view.is_motion;
  return html`
    <section class="card setup" aria-label="Set-up" ?hidden=${workstation.panel !== "setup"}>
      <div class="card-body">
        <div class="d-flex align-items-center justify-content-between">
          <h2 class="card-title m-0">Set-up</h2>
          <button class="btn btn-sm" @click=${() => workstation.open("rating")}>Back to rating</button>
        </div>
        <p class="small text-secondary mb-2">Each change scores the recording again.</p>
        ${filmed ? recording.views.map((view) => mirroredSwitch(corrections, view)) : nothing}
      </div>
      ${taskForm(corrections, recording)}
      ${recording.can_record && filmed ? html`<div class="card-body">${side ? removal(side.view) : sideForm(corrections)}</div>` : nothing}
      ${history(recording)}
    </section>
  `;
}

function mirroredSwitch(corrections: Corrections, view: View): TemplateResult {
  return html`
    <label class="form-check form-switch mb-1">
      <input
        class="form-check-input"
        type="checkbox"
        .checked=${live(view.mirrored)}
        @change=${() => corrections.mirror(view, !view.mirrored)}
      />
      <span class="form-check-label">${mirroredLabel(view.angle === "side" ? "side video" : "video")}</span>
    </label>
  `;
}

function taskForm(corrections: Corrections, { task, can_record }: Recording): TemplateResult {
  const { retasking, failure } = corrections;
  if (!retasking) {
    const offer = () => void corrections.offerTasks();
    return html`
      <div class="card-body d-flex align-items-center justify-content-between gap-2">
        <span class="small text-secondary text-break">Scored with the form ${task.form}</span>
        ${can_record ? html`<button class="btn btn-sm" @click=${offer}>Change the task</button>` : nothing}
      </div>
    `;
  }
  const submit = (event: Event) => {
    event.preventDefault();
    void corrections.saveTask(retasking.chosen);
  };
  return html`
    <form class="card-body" @submit=${submit}>
      ${taskField({ ...retasking, failure, onChoose: (name) => corrections.chooseTask(name) })}
      <div class="btn-list">
        <button class="btn btn-sm btn-primary" ?disabled=${retasking.chosen === task.name}>
          Score as this task
        </button>
        <button class="btn btn-sm" type="button" @click=${() => corrections.chooseTask()}>
          Keep the task
        </button>
      </div>
    </form>
  `;
}

function sideForm(corrections: Corrections): TemplateResult {
  const { sent, failure } = corrections;
  function submit(event: EventOn<HTMLFormElement>) {
    event.preventDefault();
    corrections.addSideVideo(new FormData(event.currentTarget));
  }
  return html`
    <form @submit=${submit}>
      <fieldset ?disabled=${sent !== null}>
        ${videoField("side_video", failure, true)}
        ${sent === null ? html`<button class="btn btn-sm btn-primary">Add side video</button>` : uploadBar(sent)}
      </fieldset>
    </form>
  `;
}

function removal({ id }: View): TemplateResult {
  return html`<a class="btn btn-sm btn-outline-danger" href="/views/${id}/remove/">Remove side video</a>`;
}

function history({ changes, ratings_set_aside }: Recording): unknown {
  if (changes.length === 0) return nothing;
  return html`
    <div class="card-body small">
      <h3 class="form-label">Changes</h3>
      <ul class="list-unstyled d-grid gap-1 mb-0">
        ${changes.map(
          ({ what, by, created_at }) =>
            html`<li>${what}. <span class="text-secondary">${by}, ${dateTime(created_at)}</span></li>`,
        )}
      </ul>
      ${
        ratings_set_aside > 0
          ? html`<p class="text-secondary mt-2 mb-0">
              On record but not counted: the ratings of ${count(ratings_set_aside, "earlier segment")}.
              Undoing the change brings them back.
            </p>`
          : nothing
      }
    </div>
  `;
}
