/** The upload form. */

import { html, nothing, type TemplateResult } from "lit-html";
import { live } from "lit-html/directives/live.js";
import type { ApiFailure } from "../api/failure";
import type { Task } from "../api/types";
import { alertBox, failureAlert, progressBar } from "../ui/feedback";
import { CUES_HEADER, type Uploader } from "./uploader";

type Field = "task" | "cues" | "video";
type EventOn<T> = Event & { currentTarget: T };

const FIELDS: readonly string[] = ["task", "cues", "video"] satisfies Field[];

export function uploadForm(uploader: Uploader): TemplateResult {
  const { task, sent } = uploader;

  async function submit(event: EventOn<HTMLFormElement>) {
    event.preventDefault();
    const form = event.currentTarget;
    const video = new FormData(form).get("video");
    if (video instanceof File && (await uploader.send(video))) form.reset();
  }

  return html`
    <form @submit=${submit}>
      <fieldset ?disabled=${sent !== null}>
        ${taskField(uploader)} ${videoField(uploader)}
        ${task?.cues.length ? cuesField(uploader, task) : nothing} ${outcome(uploader)}
        ${
          sent === null
            ? html`<button class="btn btn-primary">Upload and score</button>`
            : progressBar(sent < 1 ? "Uploading" : "Checking the video", sent)
        }
      </fieldset>
    </form>
  `;
}

function taskField(uploader: Uploader): TemplateResult {
  const { invalid, notes } = feedback(uploader.failure, "task", uploader.task?.instructions);
  return html`
    <div class="mb-3">
      <label class="form-label" for="upload-task">Task</label>
      <select
        id="upload-task"
        class="form-select ${invalid ? "is-invalid" : ""}"
        required
        aria-invalid=${invalid}
        aria-describedby="upload-task-notes"
        @change=${({ currentTarget }: EventOn<HTMLSelectElement>) => uploader.edit({ task: currentTarget.value })}
      >
        <option value="">Choose a task</option>
        ${uploader.tasks.map(
          ({ name, title }) =>
            html`<option value=${name} .selected=${live(name === uploader.draft.task)}>${title}</option>`,
        )}
      </select>
      ${notes}
    </div>
  `;
}

function videoField({ failure }: Uploader): TemplateResult {
  const { invalid, notes } = feedback(
    failure,
    "video",
    "The whole child should be in the picture, from head to feet.",
  );
  return html`
    <div class="mb-3">
      <label class="form-label" for="upload-video">Video</label>
      <input
        id="upload-video"
        name="video"
        type="file"
        accept="video/*,.mkv,.mts"
        required
        class="form-control ${invalid ? "is-invalid" : ""}"
        aria-invalid=${invalid}
        aria-describedby="upload-video-notes"
      />
      ${notes}
    </div>
  `;
}

function cuesField(uploader: Uploader, task: Task): TemplateResult {
  const example = task.cues.slice(0, 2).map((cue, index) => `${1.5 + 4 * index},${cue}`);
  const hint = html`One line for each cue: the second at which its word began, a comma, and the word, as in
    <span class="font-monospace">${example[0]}</span>. The words are <b>${task.cues.join(", ")}</b>. Without
    cues, responses get no points.`;
  const { invalid, notes } = feedback(uploader.failure, "cues", hint);

  async function fill({ currentTarget: input }: EventOn<HTMLInputElement>) {
    const file = input.files?.[0];
    if (file) await uploader.fillCues(file);
    // Choosing the same file again, once it is mended, must count as a change.
    input.value = "";
  }

  return html`
    <div class="mb-3">
      <div class="d-flex align-items-end justify-content-between mb-2">
        <label class="form-label mb-0" for="upload-cues">Cues</label>
        <label class="btn btn-sm file-button">
          Fill from a file
          <input class="visually-hidden" type="file" accept=".csv,.tsv,.txt" @change=${fill} />
        </label>
      </div>
      <textarea
        id="upload-cues"
        rows="6"
        spellcheck="false"
        class="form-control font-monospace ${invalid ? "is-invalid" : ""}"
        placeholder=${[CUES_HEADER, ...example].join("\n")}
        aria-invalid=${invalid}
        aria-describedby="upload-cues-notes"
        .value=${live(uploader.draft.cues)}
        @input=${({ currentTarget }: EventOn<HTMLTextAreaElement>) => uploader.edit({ cues: currentTarget.value })}
      ></textarea>
      ${notes}
    </div>
  `;
}

/** What goes under a field: the server's objections to it, then its hint. */
function feedback(failure: ApiFailure | null, field: Field, hint: unknown) {
  const errors = failure?.fields[field] ?? [];
  const notes = html`
    <div id="upload-${field}-notes">
      ${errors.map((error) => html`<div class="invalid-feedback d-block" role="alert">${error}</div>`)}
      ${hint ? html`<div class="form-hint mt-1">${hint}</div>` : nothing}
    </div>
  `;
  return { invalid: errors.length > 0, notes };
}

function outcome({ failure, uploaded }: Uploader): unknown {
  if (uploaded)
    return alertBox("success", html`The video is uploaded. <a href=${uploaded.url}>Open the recording</a>`);
  if (!failure) return nothing;
  const named = Object.keys(failure.fields);
  if (named.length > 0 && named.every((field) => FIELDS.includes(field))) return nothing;
  return failureAlert(
    failure,
    failure.kind === "refused" ? "" : "What you entered is still here, ready to send again.",
  );
}
