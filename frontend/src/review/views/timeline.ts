/** Cues, segments and the score chart along one time axis, under one playhead. */

import { html, nothing, type TemplateResult } from "lit-html";
import type { Task } from "../../api/types";
import type { ShownSegment } from "../store";
import type { Workstation } from "../workstation";
import { cueLanes, lane, place } from "./cue-lanes";
import { timeAxis } from "./time-axis";
import { isDoubtful, OUTCOME_COLOURS, outcomeOf, responseLabel } from "./wording";

export function timeline(workstation: Workstation): TemplateResult {
  const { clock, store, selection, chart } = workstation;
  const { task } = store.recording;
  const { segments } = store;
  const selectedId = selection.segment?.id;
  const span = ({ start_s, end_s }: ShownSegment) => place(clock.duration_s, start_s, end_s);

  const blocks = (whole: boolean) =>
    segments
      .filter((segment) => segment.whole === whole)
      .map((segment) => block(task, segment, span(segment), segment.id === selectedId));
  const wholes = blocks(true);
  return html`
    <div class="timeline">
      ${cueLanes(workstation)} ${wholes.length > 0 ? lane("Whole", wholes) : nothing}
      ${lane("Seen", blocks(false))}
      ${typeof chart === "object" ? chart.element : chart === "waiting" ? nothing : chartNote(chart)}
      ${timeAxis(clock, "Time")}
    </div>
  `;
}

function block(task: Task, segment: ShownSegment, position: string, selected: boolean): TemplateResult {
  return html`
    <span
      class="block ${selected ? "selected" : ""}"
      .style=${`${position} background-color: ${OUTCOME_COLOURS[outcomeOf(task, segment)]}`}
    >
      ${isDoubtful(segment) ? html`<b class="doubt">?</b>` : nothing}<span
        >${responseLabel(task, segment.observed)}</span
      >
    </span>
  `;
}

function chartNote(state: "loading" | "failed"): TemplateResult {
  const text =
    state === "loading" ? "Loading the chart…" : "The chart didn't load. Reload the page to try again.";
  return html`<div class="score-chart chart-note">${text}</div>`;
}
