/** The fields that both an upload and a later correction use. Each is named as the API names it. */

import { html, nothing, type TemplateResult } from "lit-html";
import { live } from "lit-html/directives/live.js";
import { type FormOwner, readCueFile } from "../api/client";
import { ApiFailure, asFailure } from "../api/failure";
import type { Cue, Task } from "../api/types";

export type EventOn<T> = Event & { currentTarget: T };

const CUES_HEADER = "time_s,cue";

const VIDEOS = {
  video: {
    label: "Video",
    hint: "Film with a still camera, and keep all that the task needs in the picture.",
    mirrored: "mirrored",
  },
  side_video: {
    label: "Side video",
    hint: "The same performance, filmed from the side. The cameras needn't start together.",
    mirrored: "side_mirrored",
  },
};

export function mirroredLabel(videoLabel: string): string {
  return `The ${videoLabel.toLowerCase()} is a mirror image`;
}

export function videoField(
  name: keyof typeof VIDEOS,
  failure: ApiFailure | null,
  required: boolean,
): TemplateResult {
  const { label, hint, mirrored } = VIDEOS[name];
  const { invalid, notes } = feedback(failure, name, hint);
  return html`
    <div class="mb-3">
      <label class="form-label" for="field-${name}">${label}</label>
      <input
        id="field-${name}"
        name=${name}
        type="file"
        accept="video/*,.mkv,.mts"
        ?required=${required}
        class="form-control ${invalid ? "is-invalid" : ""}"
        aria-invalid=${invalid}
        aria-describedby="field-${name}-notes"
      />
      ${notes}
      <label class="form-check mt-2 mb-0">
        <input class="form-check-input" type="checkbox" name=${mirrored} value="true" />
        <span class="form-check-label">${mirroredLabel(label)}</span>
      </label>
    </div>
  `;
}

export function cuesAsText(cues: Cue[]): string {
  return [CUES_HEADER, ...cues.map(({ time_s, cue }) => `${time_s},${cue}`)].join("\n");
}

interface CuesField {
  task: Task;
  owner: FormOwner;
  text: string;
  failure: ApiFailure | null;
  onEdit: (text: string) => void;
  /** Called once a file has been read: with why it couldn't be, or with null. */
  onFileRead: (failure: ApiFailure | null) => void;
}

export function cuesField({ task, owner, text, failure, onEdit, onFileRead }: CuesField): TemplateResult {
  const example = task.cues.slice(0, 2).map((cue, index) => ({ time_s: 1.5 + 4 * index, cue }));
  const hint = html`One line for each cue: the second at which it began, a comma, and the word, as in
    <span class="font-monospace">1.5,${task.cues[0]}</span>. The words are <b>${task.cues.join(", ")}</b>.
    Without cues, responses get no points.`;
  const { invalid, notes } = feedback(failure, "cues", hint);

  async function fill({ currentTarget: input }: EventOn<HTMLInputElement>) {
    const file = input.files?.[0];
    if (!file) return;
    try {
      onEdit(cuesAsText(await readCueFile(task.name, owner, file)));
      onFileRead(null);
    } catch (error) {
      const { kind, message } = asFailure(error);
      onFileRead(new ApiFailure(kind, message, kind === "refused" ? { cues: [message] } : {}));
    }
    // Choosing the same file again, once it is mended, must count as a change.
    input.value = "";
  }

  return html`
    <div class="mb-3">
      <div class="d-flex align-items-end justify-content-between mb-2">
        <label class="form-label mb-0" for="field-cues">Cues</label>
        <label class="btn btn-sm file-button">
          Fill from a file
          <input class="visually-hidden" type="file" accept=".csv,.tsv,.txt" @change=${fill} />
        </label>
      </div>
      <textarea
        id="field-cues"
        rows="6"
        spellcheck="false"
        class="form-control font-monospace ${invalid ? "is-invalid" : ""}"
        placeholder=${cuesAsText(example)}
        aria-invalid=${invalid}
        aria-describedby="field-cues-notes"
        .value=${live(text)}
        @input=${({ currentTarget }: EventOn<HTMLTextAreaElement>) => onEdit(currentTarget.value)}
      ></textarea>
      ${notes}
    </div>
  `;
}

/** What goes under a field: the server's objections to it, then its hint. */
export function feedback(failure: ApiFailure | null, field: string, hint: unknown) {
  const errors = failure?.fields[field] ?? [];
  const notes = html`
    <div id="field-${field}-notes">
      ${errors.map((error) => html`<div class="invalid-feedback d-block" role="alert">${error}</div>`)}
      ${hint ? html`<div class="form-hint mt-1">${hint}</div>` : nothing}
    </div>
  `;
  return { invalid: errors.length > 0, notes };
}
