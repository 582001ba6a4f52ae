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
}

export function taskField({ tasks, chosen, failure, onChoose }: TaskField): TemplateResult {
  const task = tasks.find(({ name }) => name === chosen);
  const { invalid, notes } = feedback(failure, "task", task && briefing(task));
  const option = ({ name, title }: Task) =>
    html`<option value=${name} .selected=${live(name === chosen)}>${title}</option>`;
  const group = (domain: string) =>
    html`<optgroup label=${domain}>
      ${tasks.filter(({ domain_title }) => domain_title === domain).map(option)}
    </optgroup>`;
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
        <option value="" .selected=${live(!task)}>Choose a task</option>
        ${[...new Set(tasks.map(({ domain_title }) => domain_title))].map(group)}
      </select>
      ${notes}
    </div>
  `;
}

export function briefing({ instructions, camera, form }: Task): TemplateResult {
  return html`${instructions ? html`<div class="mb-1">${instructions}</div>` : nothing}
    <div>Best camera view: <b>${camera.toLowerCase()}</b>. Form: ${form}.</div>`;
}
