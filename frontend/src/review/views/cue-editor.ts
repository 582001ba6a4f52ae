/** The card beside the timeline while the cues are edited. */

import { html, nothing, type TemplateResult } from "lit-html";
import { live } from "lit-html/directives/live.js";
import type { Cue } from "../../api/types";
import { cueFileButton, type EventOn, feedback } from "../../forms/fields";
import { clockTime, count } from "../../ui/format";
import { NEXT_KEY, WORD_KEYS } from "../cues";
import type { Workstation } from "../workstation";
import { NUDGE_S } from "./cue-lanes";
import { leftOutPart, transcriptPart } from "./heard";
import { badge } from "./wording";

const SHIFTS_S = [-1, -0.1, 0.1, 1];

export function cueEditor(workstation: Workstation): TemplateResult {
  const { cueDraft } = workstation;
  const { selected } = cueDraft;
  return html`
    <section class="card setup editor-card cue-editor" aria-label="Cue editor">
      <div class="card-body">
        <div class="d-flex align-items-center gap-2 mb-2">
          <h2 class="card-title m-0">${count(cueDraft.cues.length, "cue")}</h2>
          ${cueDraft.edited ? badge("red", "Unsaved") : nothing}
          <button class="btn btn-sm ms-auto" @click=${() => workstation.open("rating")}>
            Back to rating
          </button>
        </div>
        ${saving(workstation)}
      </div>
      ${leftOutPart(workstation)} ${tapping(workstation)}
      <div class="card-body">
        <h3 class="form-label">Change one cue</h3>
        ${selected ? oneCue(workstation, selected) : nothing}
        <p class="form-hint m-0">
          Choose or drag a cue on the timeline. There, ← and → move it, further with Shift, and Delete removes
          it.
        </p>
      </div>
      ${allCues(workstation)} ${transcriptPart(workstation)}
    </section>
  `;
}

function saving({ cueDraft, corrections }: Workstation): TemplateResult {
  function discard() {
    cueDraft.discard();
    corrections.show(null);
  }
  return html`
    <fieldset class="btn-list" ?disabled=${!cueDraft.edited}>
      <button class="btn btn-sm btn-primary" @click=${() => corrections.saveCues()}>Save cues</button>
      <button class="btn btn-sm" ?disabled=${!cueDraft.canUndo} @click=${() => cueDraft.undo()}>Undo</button>
      <button class="btn btn-sm" @click=${discard}>Discard edits</button>
    </fieldset>
    ${feedback(corrections.failure, "cues", "").notes}
  `;
}

function tapping({ cueDraft, store }: Workstation): TemplateResult {
  const { cues, order, form_cues } = store.recording.task;
  const { next } = cueDraft;
  const button = (label: string, key: string | undefined, cue: string | undefined) => html`
    <button
      class="btn"
      aria-keyshortcuts=${key ?? nothing}
      ?disabled=${!cue}
      @click=${() => cueDraft.tap(cue)}
    >
      ${key ? html`<kbd class="me-2" aria-hidden="true">${key.toUpperCase()}</kbd>` : nothing} ${label}
    </button>
  `;
  return html`
    <div class="card-body">
      <h3 class="form-label">Tap as each cue begins</h3>
      <div class="btn-list">
        ${cues.map((cue, index) => button(cue, WORD_KEYS[index], cue))}
        ${order.length + form_cues.length > 0 ? button(`The form's next: ${next ?? "none"}`, NEXT_KEY, next) : nothing}
      </div>
    </div>
  `;
}

function oneCue({ cueDraft, store, clock }: Workstation, selected: Cue): TemplateResult {
  const { time_s, cue } = selected;
  const { inOrder } = cueDraft;
  // On a long recording, cues lie too close together for a finger to pick one.
  const timeOption = (other: Cue) =>
    html`<option .selected=${live(other === selected)}>${clockTime(other.time_s)}</option>`;
  function choose({ currentTarget: select }: EventOn<HTMLSelectElement>) {
    const chosen = inOrder[select.selectedIndex] ?? selected;
    cueDraft.select(chosen);
    clock.seek(chosen.time_s);
  }
  const option = (word: string) => html`<option .selected=${live(word === cue)}>${word}</option>`;
  function reword({ currentTarget: select }: EventOn<HTMLSelectElement>) {
    cueDraft.reword(select.value);
  }
  return html`
    <div class="btn-list align-items-center mb-2">
      <select class="form-select form-select-sm w-auto tabular" aria-label="Which cue" @change=${choose}>
        ${inOrder.map(timeOption)}
      </select>
      <select class="form-select form-select-sm w-auto" aria-label="Word" @change=${reword}>
        ${store.recording.task.cues.map(option)}
      </select>
      <button class="btn btn-sm" @click=${() => cueDraft.moveTo(time_s - NUDGE_S)}>Earlier</button>
      <button class="btn btn-sm" @click=${() => cueDraft.moveTo(time_s + NUDGE_S)}>Later</button>
      <button class="btn btn-sm btn-outline-danger" @click=${() => cueDraft.remove()}>Delete</button>
    </div>
  `;
}

function allCues({ cueDraft, corrections, store, front }: Workstation): TemplateResult {
  const { id, task, cue_source } = store.recording;
  const shift = (by_s: number) =>
    html`<button class="btn btn-sm" @click=${() => cueDraft.shiftAll(by_s)}>
      ${by_s < 0 ? "−" : "+"}${Math.abs(by_s)} s
    </button>`;
  const offer = (label: string, action: () => unknown) =>
    html`<button class="btn btn-sm" @click=${action}>${label}</button>`;
  return html`
    <div class="card-body">
      <h3 class="form-label">Change them all</h3>
      <fieldset class="btn-list align-items-center mb-2" ?disabled=${cueDraft.cues.length === 0}>
        <span>Shift by</span> ${SHIFTS_S.map(shift)} ${offer("Delete all", () => cueDraft.replace([]))}
      </fieldset>
      <div class="btn-list">
        ${task.form_cues.length > 0 ? offer("The form's cues, starting here", () => cueDraft.startFormHere()) : nothing}
        ${cueFileButton({
          task,
          owner: { recording: id },
          onCues: (cues) => cueDraft.replace(cues),
          onFileRead: (failure) => corrections.show(failure),
        })}
        ${cue_source === "sound" || front.view.is_motion ? nothing : offer("Use the cues in the sound", () => corrections.useHeardCues())}
      </div>
    </div>
  `;
}
