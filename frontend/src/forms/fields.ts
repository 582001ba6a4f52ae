/** The fields that both an upload and a later correction use. Each is named as the API names it. */

import { html, nothing, type TemplateResult } from "lit-html";
import { type FormOwner, readCueFile } from "../api/client";
import { ApiFailure, asFailure } from "../api/failure";
import type { Cue, Task } from "../api/types";

export type EventOn<T> = Event & { currentTarget: T };

const CUES_HEADER = "time_s,cue";

const VIDEO_TYPES = "video/*,.mkv,.mts";
export const MOTION_SUFFIXES = [".csv", ".trc", ".c3d", ".bvh", ".json", ".zip", ".npz"];

const VIDEOS = {
  video: {
    name: "video",
    label: "Video or motion file",
    noun: "video",
    accept: [VIDEO_TYPES, ...MOTION_SUFFIXES].join(),
    hint: "Film with a still camera, and keep all that the task needs in the picture. A motion file can be Kinect CSV, TRC, C3D, BVH, .npz, or a zip of OpenPose JSON.",
    mirrored: "mirrored",
  },
  take: {
    name: "video",
    label: "Video",
    noun: "video",
    accept: VIDEO_TYPES,
    hint: "Film with a still camera and with sound, and keep the whole child in the picture.",
    mirrored: "mirrored",
  },
  side_video: {
    name: "side_video",
    label: "Side video",
    noun: "side video",
    accept: VIDEO_TYPES,
    hint: "The same performance, filmed from the side. The cameras needn't start together.",
    mirrored: "side_mirrored",
  },
};

export function mirroredLabel(noun: string): string {
  return `The ${noun} is a mirror image`;
}

export function videoField(
  kind: keyof typeof VIDEOS,
  failure: ApiFailure | null,
  required: boolean,
  canBeMirrored = true,
): TemplateResult {
  const { name, label, noun, accept, hint, mirrored } = VIDEOS[kind];
  const { invalid, notes } = feedback(failure, name, hint);
  return html`
    <div class="mb-3">
      <label class="form-label" for="field-${name}">${label}</label>
      <input
        id="field-${name}"
        name=${name}
        type="file"
        accept=${accept}
        ?required=${required}
        class="form-control ${invalid ? "is-invalid" : ""}"
        aria-invalid=${invalid}
        aria-describedby="field-${name}-notes"
      />
      ${notes}
      <label class="form-check mt-2 mb-0" ?hidden=${!canBeMirrored}>
        <input
          class="form-check-input"
          type="checkbox"
          name=${mirrored}
          value="true"
          ?disabled=${!canBeMirrored}
        />
        <span class="form-check-label">${mirroredLabel(noun)}</span>
      </label>
    </div>
  `;
}

interface NumberField {
  name: string;
  label: string;
  failure: ApiFailure | null;
  hint?: string;
  value?: string;
  onEdit?: (value: string) => void;
}

export function numberField({ name, label, failure, hint, value = "", onEdit }: NumberField): TemplateResult {
  const { invalid, notes } = feedback(failure, name, hint);
  return html`
    <div class="mb-3">
      <label class="form-label" for="field-${name}">${label}</label>
      <input
        id="field-${name}"
        name=${name}
        type="number"
        min="0"
        step="any"
        required
        class="form-control ${invalid ? "is-invalid" : ""}"
        aria-invalid=${invalid}
        aria-describedby="field-${name}-notes"
        .value=${value}
        @change=${({ currentTarget }: EventOn<HTMLInputElement>) => onEdit?.(currentTarget.value)}
      />
      ${notes}
    </div>
  `;
}

export function cuesAsText(cues: Cue[]): string {
  return [CUES_HEADER, ...cues.map(({ time_s, cue }) => `${time_s},${cue}`)].join("\n");
}

interface CueFile {
  task: Task;
  owner: FormOwner;
  onCues: (cues: Cue[]) => void;
  /** Called once a file has been read: with why it couldn't be, or with null. */
  onFileRead: (failure: ApiFailure | null) => void;
}

export function cueFileButton({ task, owner, onCues, onFileRead }: CueFile): TemplateResult {
  async function fill({ currentTarget: input }: EventOn<HTMLInputElement>) {
    const file = input.files?.[0];
    if (!file) return;
    try {
      onCues(await readCueFile(task.name, owner, file));
      onFileRead(null);
    } catch (error) {
      const { kind, message } = asFailure(error);
      onFileRead(new ApiFailure(kind, message, kind === "refused" ? { cues: [message] } : {}));
    }
    // Choosing the same file again, once it is mended, must count as a change.
    input.value = "";
  }

  return html`
    <label class="btn btn-sm file-button">
      Fill from a file
      <input class="visually-hidden" type="file" accept=".csv,.tsv,.txt" @change=${fill} />
    </label>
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
