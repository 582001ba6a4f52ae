/** The chooser of a task, at an upload and for a later correction. */

import { html, nothing, type TemplateResult } from "lit-html";
import { live } from "lit-html/directives/live.js";
import type { ApiFailure } from "../api/failure";
import type { Task } from "../api/types";
import { type EventOn, feedback } from "./fields";

interface TaskField {
  tasks: Task[];
  chosen: string;
  failure: ApiFailure | null;
  onChoose: (name: string) => void;
  offersSitting?: boolean;
}

/** Chosen in place of a task. No task can have this name. */
export const SITTING = "(sitting)";
const SITTING_HINT =
  "kinescore proposes where each task starts and ends. You check that, and each is then scored.";

export function taskField({ tasks, chosen, failure, onChoose, offersSitting }: TaskField): TemplateResult {
  const task = tasks.find(({ name }) => name === chosen);
  const isSitting = chosen === SITTING;
  const { invalid, notes } = feedback(failure, "task", isSitting ? SITTING_HINT : task && briefing(task));
  return html`
    <div class="mb-3">
      <label class="form-label" for="field-task">Task</label>
      <select
        id="field-task"
        class="form-select ${invalid ? "is-invalid" : ""}"
        required
        aria-invalid=${invalid}
        aria-describedby="field-task-notes"
        @change=${({ currentTarget }: EventOn<HTMLSelectElement>) => onChoose(currentTarget.value)}
      >
        <option value="" .selected=${live(!task && !isSitting)}>Choose a task</option>
        ${offersSitting ? option(SITTING, "A whole sitting: several tasks in one video", chosen) : nothing}
        ${taskOptions(tasks, chosen)}
      </select>
      ${notes}
    </div>
  `;
}

export function taskOptions(tasks: Task[], chosen: string): TemplateResult[] {
  const group = (domain: string) =>
    html`<optgroup label=${domain}>
      ${tasks.filter(({ domain_title }) => domain_title === domain).map(({ name, title }) => option(name, title, chosen))}
    </optgroup>`;
  return [...new Set(tasks.map(({ domain_title }) => domain_title))].map(group);
}

function option(name: string, title: string, chosen: string): TemplateResult {
  return html`<option value=${name} .selected=${live(name === chosen)}>${title}</option>`;
}

export function briefing({ instructions, camera, form }: Task): TemplateResult {
  return html`${instructions ? html`<div class="mb-1">${instructions}</div>` : nothing}
    <div>Best camera view: <b>${camera.toLowerCase()}</b>. Form: ${form}.</div>`;
}
