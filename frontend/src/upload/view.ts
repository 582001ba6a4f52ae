/** The upload form. */

import { html, nothing, type TemplateResult } from "lit-html";
import { type EventOn, videoField } from "../forms/fields";
import { taskField } from "../forms/task";
import { alertBox, failureAlert, uploadBar } from "../ui/feedback";
import { cuesChoice } from "./cues";
import { motionQuestions } from "./motion";
import type { Uploader } from "./uploader";

/** Their refusals are shown beside them. */
const FIELDS = ["task", "cues", "first_cue_s", "video", "fps", "layout", "side_video"];

export function uploadForm(uploader: Uploader): TemplateResult {
  const { task, tasks, draft, sent, failure, isMotion, isSitting } = uploader;
  const onChoose = (name: string) => uploader.edit({ task: name });
  const onFile = ({ target }: Event) => {
    if (target instanceof HTMLInputElement && target.files) uploader.choose(target.files[0]);
  };

  async function submit(event: EventOn<HTMLFormElement>) {
    event.preventDefault();
    const form = event.currentTarget;
    if (await uploader.send(new FormData(form))) form.reset();
  }

  return html`
    <form @submit=${submit}>
      <fieldset ?disabled=${sent !== null}>
        ${taskField({ tasks, chosen: draft.task, failure, onChoose, offersSitting: true })}
        <div @change=${onFile}>${videoField(isSitting ? "take" : "video", failure, true, !isMotion)}</div>
        ${motionQuestions(uploader)} ${task?.cues.length ? cuesChoice(uploader, task) : nothing}
        ${isMotion || isSitting ? nothing : sideField(uploader)} ${outcome(uploader)}
        ${sent === null ? html`<button class="btn btn-primary">${isSitting ? "Upload and find the tasks" : "Upload and score"}</button>` : uploadBar(sent)}
      </fieldset>
    </form>
  `;
}

function sideField({ failure }: Uploader): TemplateResult {
  return html`
    <details class="mb-3">
      <summary class="mb-2">Add a side video (optional)</summary>
      ${videoField("side_video", failure, false)}
    </details>
  `;
}

function outcome({ failure, uploaded }: Uploader): unknown {
  if (uploaded && "parts" in uploaded)
    return alertBox("success", html`The video is uploaded. <a href=${uploaded.url}>Open the take</a>`);
  if (uploaded)
    return alertBox(
      "success",
      html`The ${uploaded.views[0]?.is_motion ? "motion file" : "video"} is uploaded.
        <a href=${uploaded.url}>Open the recording</a>`,
    );
  if (!failure || failure.isAllAbout(FIELDS)) return nothing;
  return failureAlert(
    failure,
    failure.kind === "refused" ? "" : "What you entered is still here, ready to send again.",
  );
}
