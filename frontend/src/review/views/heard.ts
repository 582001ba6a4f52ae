/** Where the cues came from, and what the sound track holds. */

import { html, nothing, type TemplateResult } from "lit-html";
import { guard } from "lit-html/directives/guard.js";
import { isFinished } from "../../api/progress";
import type { Hearing, Recording } from "../../api/types";
import { clockTime, count } from "../../ui/format";
import type { Workstation } from "../workstation";
import { badge } from "./wording";

const SOURCES: Record<Recording["cue_source"], string> = {
  sound: "heard in the sound",
  take: "found in the sound of the whole take",
  confirmed: "heard in the sound, and confirmed",
  given: "given with the upload",
  form: "from the form and a start time",
  edited: "edited by hand",
};

/** A longer silence starts a new line of the transcript. */
const PAUSE_S = 0.7;

function origin({ cues, cue_source, job, hearing_error }: Recording): string {
  if (cue_source === "sound" && hearing_error === null && cues.length === 0)
    return isFinished(job) ? "None were heard in the sound" : "To be taken from the sound";
  return cues.length > 0 ? `${cues.length} ${SOURCES[cue_source]}` : "None yet";
}

export function cueBar(workstation: Workstation): unknown {
  const { store, corrections, cueDraft, panel } = workstation;
  const { recording, hearing } = store;
  const { task, cues, cue_source, cue_doubt, can_rate, outdated } = recording;
  if (task.cues.length === 0) return nothing;
  const heard = (cue_source === "sound" || cue_source === "take") && cues.length > 0 && !outdated;
  const leftOut = heard && cue_source === "sound" ? (hearing?.left_out.length ?? 0) : 0;
  const confirm = html`<button class="btn btn-sm" @click=${() => corrections.confirmCues()}>
    Confirm cues
  </button>`;
  const edit = html`<button class="btn btn-sm" @click=${() => workstation.open("cues")}>Edit cues</button>`;
  return html`
    <div class="player-bar" role="group" aria-label="Cue source">
      <b>Cues</b>
      <span>${origin(recording)}${leftOut > 0 ? `; ${count(leftOut, "phrase")} left out` : ""}</span>
      ${heard && cue_doubt ? html`<span title=${cue_doubt}>${badge("orange", "Check them")}</span>` : nothing}
      ${cueDraft.edited && panel !== "cues" ? badge("red", "Unsaved edits") : nothing}
      <div class="btn-list ms-auto">
        ${can_rate && heard && !cueDraft.edited ? confirm : nothing}
        ${can_rate && panel !== "cues" ? edit : nothing}
      </div>
    </div>
  `;
}

export function leftOutPart(workstation: Workstation): unknown {
  const left_out = workstation.store.hearing?.left_out ?? [];
  if (left_out.length === 0) return nothing;
  return html`
    <details class="card-body">
      <summary class="form-label">Heard, and left out (${left_out.length})</summary>
      <ul class="heard">
        ${left_out.map((phrase) => omission(workstation, phrase))}
      </ul>
    </details>
  `;
}

export function transcriptPart(workstation: Workstation): unknown {
  const words = workstation.store.hearing?.words ?? [];
  if (words.length === 0) return nothing;
  const line = ({ start_s, text }: Hearing["words"][number]) =>
    html`<li>${moment(workstation, start_s)} <span>${text}</span></li>`;
  return html`
    <details class="card-body">
      <summary class="form-label">All that was heard, as the speech model spelt it</summary>
      <ul class="heard">
        ${guard([words], () => sentences(words).map(line))}
      </ul>
    </details>
  `;
}

function omission(workstation: Workstation, phrase: Hearing["left_out"][number]): TemplateResult {
  const { cueDraft } = workstation;
  const { start_s, text, why, cues } = phrase;
  const taken = cues.every((cue) => cueDraft.cues.some(({ time_s }) => time_s === cue.time_s));
  const take = html`
    <button class="btn btn-sm ms-auto" ?disabled=${taken} @click=${() => cueDraft.add(cues)}>
      ${taken ? "Taken in" : "Take in"}
    </button>
  `;
  return html`
    <li>
      ${moment(workstation, start_s)}
      <span>“${text}” <span class="text-secondary">${why}</span></span>
      ${cues.length > 0 ? take : nothing}
    </li>
  `;
}

function moment({ clock }: Workstation, time_s: number): TemplateResult {
  return html`<button class="btn btn-sm tabular" title="Go there" @click=${() => clock.seek(time_s)}>
    ${clockTime(time_s, 1)}
  </button>`;
}

function sentences(words: Hearing["words"]): Hearing["words"] {
  const lines: Hearing["words"] = [];
  for (const word of words) {
    const last = lines.at(-1);
    if (last && word.start_s - last.end_s < PAUSE_S)
      Object.assign(last, { end_s: word.end_s, text: `${last.text} ${word.text}` });
    else lines.push({ ...word });
  }
  return lines;
}
