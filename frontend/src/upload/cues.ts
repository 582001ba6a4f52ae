/** The choice of where an upload's cues come from. */

import { html, nothing, type TemplateResult } from "lit-html";
import { live } from "lit-html/directives/live.js";
import type { Task } from "../api/types";
import { cueFileButton, cuesAsText, type EventOn, feedback, numberField } from "../forms/fields";
import type { CuesFrom, Uploader } from "./uploader";

const LABELS: Record<CuesFrom, string> = {
  sound: "Heard in the video's sound",
  later: "Tapped in afterwards, while watching",
  text: "From a file, or typed",
  form: "The form's cues, from a start time",
};

export function cuesChoice(uploader: Uploader, task: Task): TemplateResult {
  const { cuesFrom, cueSources } = uploader;
  const choice = (source: CuesFrom) => html`
    <label class="form-check mb-1">
      <input
        class="form-check-input"
        type="radio"
        name="cues_from"
        .checked=${live(source === cuesFrom)}
        @change=${() => uploader.edit({ cuesFrom: source })}
      />
      <span class="form-check-label">${LABELS[source]}</span>
    </label>
  `;
  return html`
    <fieldset class="mb-3">
      <legend class="form-label">The cues are</legend>
      ${cueSources.map(choice)}
    </fieldset>
    ${cuesFrom === "text" ? textField(uploader, task) : nothing}
    ${cuesFrom === "form" ? startField(uploader, task) : nothing}
  `;
}

function textField(uploader: Uploader, task: Task): TemplateResult {
  const example = task.cues.slice(0, 2).map((cue, index) => ({ time_s: 1.5 + 4 * index, cue }));
  const hint = html`One line for each cue: the second at which it began, a comma, and the word, as in
    <span class="font-monospace">1.5,${task.cues[0]}</span>. The words are <b>${task.cues.join(", ")}</b>.`;
  const { invalid, notes } = feedback(uploader.failure, "cues", hint);
  return html`
    <div class="mb-3">
      <div class="d-flex align-items-end justify-content-between mb-2">
        <label class="form-label mb-0" for="field-cues">Cues</label>
        ${cueFileButton({
          task,
          owner: { study: uploader.studyId },
          onCues: (cues) => uploader.edit({ cues: cuesAsText(cues) }),
          onFileRead: (failure) => uploader.show(failure),
        })}
      </div>
      <textarea
        id="field-cues"
        rows="6"
        required
        spellcheck="false"
        class="form-control font-monospace ${invalid ? "is-invalid" : ""}"
        placeholder=${cuesAsText(example)}
        aria-invalid=${invalid}
        aria-describedby="field-cues-notes"
        .value=${live(uploader.draft.cues)}
        @input=${({ currentTarget }: EventOn<HTMLTextAreaElement>) => uploader.edit({ cues: currentTarget.value })}
      ></textarea>
      ${notes}
    </div>
  `;
}

function startField(uploader: Uploader, { form_cues }: Task): TemplateResult {
  const pace = form_cues[1] ? `, one every ${form_cues[1].time_s} s` : "";
  const hint = `Seconds from the start of the recording. The form has ${form_cues.length} cues${pace}.`;
  return numberField({
    name: "first_cue_s",
    label: "Time of the first cue",
    failure: uploader.failure,
    hint,
    value: uploader.draft.firstCue,
    onEdit: (firstCue) => uploader.edit({ firstCue }),
  });
}
