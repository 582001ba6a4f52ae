/** The upload form. */

import { html, nothing, type TemplateResult } from "lit-html";
import type { Task } from "../api/types";
import { cuesField, type EventOn, videoField } from "../forms/fields";
import { taskField } from "../forms/task";
import { alertBox, failureAlert, uploadBar } from "../ui/feedback";
import type { Uploader } from "./uploader";

export function uploadForm(uploader: Uploader): TemplateResult {
  const { task, tasks, draft, sent, failure } = uploader;
  const onChoose = (name: string) => uploader.edit({ task: name });

  async function submit(event: EventOn<HTMLFormElement>) {
    event.preventDefault();
    const form = event.currentTarget;
    if (await uploader.send(new FormData(form))) form.reset();
  }

  return html`
    <form @submit=${submit}>
      <fieldset ?disabled=${sent !== null}>
        ${taskField({ tasks, chosen: draft.task, failure, onChoose })} ${videoField("video", failure, true)}
        ${task?.cues.length ? cuesOf(uploader, task) : nothing}
        <details class="mb-3">
          <summary class="mb-2">Add a side video (optional)</summary>
          ${videoField("side_video", failure, false)}
        </details>
        ${outcome(uploader)}
        ${sent === null ? html`<button class="btn btn-primary">Upload and score</button>` : uploadBar(sent)}
      </fieldset>
    </form>
  `;
}

function cuesOf(uploader: Uploader, task: Task): TemplateResult {
  return cuesField({
    task,
    owner: { study: uploader.studyId },
    text: uploader.draft.cues,
    failure: uploader.failure,
    onEdit: (cues) => uploader.edit({ cues }),
    onFileRead: (failure) => uploader.show(failure),
  });
}

function outcome({ failure, uploaded }: Uploader): unknown {
  if (uploaded)
    return alertBox("success", html`The video is uploaded. <a href=${uploaded.url}>Open the recording</a>`);
  if (!failure || failure.isAllAbout(["task", "cues", "video", "side_video"])) return nothing;
  return failureAlert(
    failure,
    failure.kind === "refused" ? "" : "What you entered is still here, ready to send again.",
  );
}
