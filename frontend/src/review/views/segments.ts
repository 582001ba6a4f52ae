/** The table of all segments. Its columns follow from the task's declaration. */

import { html, type TemplateResult } from "lit-html";
import { ref } from "lit-html/directives/ref.js";
import type { Task } from "../../api/types";
import { BLANK, clockTime, confidenceFigure } from "../../ui/format";
import { segmentAt } from "../selection";
import type { ShownSegment } from "../store";
import type { Workstation } from "../workstation";
import { observationLabel, responseLabel, stateBadge } from "./wording";

interface Column {
  heading: string;
  cell: (segment: ShownSegment) => unknown;
  shown?: boolean;
}

function columnsOf(task: Task): Column[] {
  const cued = task.cues.length > 0;
  const columns: Column[] = [
    { heading: "Cue", shown: cued, cell: ({ cue }) => cue ?? BLANK },
    {
      heading: "Expected",
      shown: cued,
      cell: ({ expected }) => (expected === null ? BLANK : responseLabel(task, expected)),
    },
    { heading: "Start", shown: task.timed, cell: ({ start_s }) => clockTime(start_s, 1) },
    { heading: "End", shown: task.timed, cell: ({ end_s }) => clockTime(end_s, 1) },
    { heading: "Observed", cell: (segment) => observationLabel(task, segment) },
    {
      heading: "Points",
      shown: task.max_points !== null,
      cell: ({ points, unsaved }) => (unsaved ? "…" : (points ?? BLANK)),
    },
    {
      heading: "Confidence",
      cell: ({ confidence }) => (confidence === null ? BLANK : confidenceFigure(confidence)),
    },
    { heading: "State", cell: stateBadge },
  ];
  return columns.filter(({ shown = true }) => shown);
}

export function segmentsCard({ store, clock, selection }: Workstation): TemplateResult {
  const { segments } = store;
  const columns = columnsOf(store.recording.task);
  const current = segmentAt(segments, clock.time_s);
  const selectedId = selection.segment?.id;
  return html`
    <section class="card segments" aria-label="Segments">
      <table class="table table-vcenter card-table tabular">
        <thead>
          <tr>
            <th>No.</th>
            ${columns.map(({ heading }) => html`<th>${heading}</th>`)}
          </tr>
        </thead>
        <tbody>
          ${segments.map(
            (segment) => html`
              <tr
                class=${segment.id === selectedId ? "selected" : ""}
                aria-current=${segment === current}
                title=${segment.evidence}
                ${ref(segment.id === selectedId ? reveal : undefined)}
                @click=${() => selection.choose(segment)}
              >
                <td>
                  <button class="row-number" aria-label="Go to segment ${segment.index + 1}">
                    ${segment.index + 1}
                  </button>
                </td>
                ${columns.map(({ cell }) => html`<td>${cell(segment)}</td>`)}
              </tr>
            `,
          )}
        </tbody>
      </table>
    </section>
  `;
}

/** Scrolls the table alone: `scrollIntoView` would also pull the page away from the video. */
function reveal(row?: Element): void {
  const list = row?.closest(".segments");
  if (!row || !list) return;
  const [inner, outer] = [row.getBoundingClientRect(), list.getBoundingClientRect()];
  const headings_px = list.querySelector("thead")?.offsetHeight ?? 0;
  list.scrollTop +=
    Math.min(0, inner.top - outer.top - headings_px) + Math.max(0, inner.bottom - outer.bottom + 1);
}
