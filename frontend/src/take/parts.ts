/** The list of parts. The selected one opens, to be trimmed. */

import { html, nothing, type TemplateResult } from "lit-html";
import { repeat } from "lit-html/directives/repeat.js";
import type { Part } from "../api/types";
import type { EventOn } from "../forms/fields";
import { taskOptions } from "../forms/task";
import { clockTime, count, timeTyped } from "../ui/format";
import type { End, Splitter } from "./splitter";
import { END_NAMES, isInDoubt } from "./timeline";

export function partList(splitter: Splitter): unknown {
  return repeat(
    splitter.take.parts,
    ({ id }) => id,
    (part, index) => row(splitter, part, index + 1),
  );
}

function row(splitter: Splitter, part: Part, number: number): TemplateResult {
  const selected = part === splitter.selected;
  const hasCues = splitter.tasks.some(({ name, cues }) => name === part.task && cues.length > 0);
  return html`
    <div class="part-row ${selected ? "selected" : ""}" role="group" aria-label="Part ${number}">
      <div class="d-flex gap-2 align-items-center">
        <button class="part-name" aria-expanded=${selected} @click=${() => splitter.select(part)}>
          <b>${number}. ${splitter.titleOf(part)}</b>
          <span class="small text-secondary tabular">
            ${clockTime(part.start_s, 0)} to ${clockTime(part.end_s, 0)}
            ${hasCues ? `· ${count(part.cues.length, "cue")}` : nothing}
          </span>
        </button>
        ${state(part)}
        <button class="btn btn-sm" @click=${() => splitter.play(part)}>Play</button>
      </div>
      <div class="small text-secondary">${evidence(splitter, part)}</div>
      ${selected && splitter.canEdit && !part.recording_url ? editor(splitter, part) : nothing}
    </div>
  `;
}

function evidence(splitter: Splitter, part: Part): string {
  if (part.job?.error) return part.job.error;
  if (!part.proposed_task || part.proposed_task === part.task) return part.evidence;
  return `Proposed as ${splitter.titleOf({ ...part, task: part.proposed_task })}.`;
}

function state(part: Part): TemplateResult {
  const badge = (colour: string, text: string) => html`<span class="badge bg-${colour}-lt">${text}</span>`;
  if (part.recording_url)
    return html`<a class="btn btn-sm" href=${part.recording_url}>Open the recording</a>`;
  if (part.job) return part.job.error ? badge("red", "Failed") : badge("blue", "Being cut");
  if (part.task !== part.proposed_task) return badge("secondary", part.proposed_task ? "Changed" : "Added");
  return isInDoubt(part) ? badge("orange", "Check it") : badge("green", "Sure");
}

function editor(splitter: Splitter, part: Part): TemplateResult {
  const remove = html`
    <button class="btn btn-sm btn-ghost-danger" @click=${() => splitter.remove(part)}>Remove part</button>
  `;
  if (part.job) return html`<div>${remove}</div>`;
  const choose = ({ currentTarget }: EventOn<HTMLSelectElement>) =>
    splitter.change(part, { task: currentTarget.value });
  return html`
    <div class="part-editor">
      ${endField(splitter, part, "start_s")} ${endField(splitter, part, "end_s")}
      <label for="part-task">Task</label>
      <select id="part-task" class="form-select form-select-sm" @change=${choose}>
        ${taskOptions(splitter.tasks, part.task)}
      </select>
      ${remove}
    </div>
  `;
}

function endField(splitter: Splitter, part: Part, end: End): TemplateResult {
  function enter({ currentTarget: input }: EventOn<HTMLInputElement>) {
    const time_s = timeTyped(input.value);
    if (time_s !== null) return splitter.trim(part, end, time_s);
    input.value = clockTime(part[end]);
    return splitter.refuse("Type a time as minutes and seconds, such as 1:04.5, or as seconds.");
  }

  return html`
    <label for="part-${end}">${END_NAMES[end]}</label>
    <input
      id="part-${end}"
      class="form-control form-control-sm tabular"
      autocomplete="off"
      .value=${clockTime(splitter.moving[end] ?? part[end])}
      @change=${enter}
    />
    <button class="btn btn-sm" @click=${() => splitter.trim(part, end, splitter.clock.target_s)}>
      Set ${END_NAMES[end].toLowerCase()} to here
    </button>
  `;
}
