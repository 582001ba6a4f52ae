/** The parts along the whole take, and a closer look at the selected one, whose ends can be dragged. */

import { html, nothing, type TemplateResult } from "lit-html";
import type { Part } from "../api/types";
import { lane, place } from "../review/views/cue-lanes";
import { timeAxis } from "../review/views/time-axis";
import { clockTime } from "../ui/format";
import type { End, Splitter } from "./splitter";

/** Shown on either side of the selected part. In an hour's take, one pixel of the whole is seconds. */
const AROUND_S = 10;
const NUDGE_S = 0.25;
export const END_NAMES: Record<End, string> = { start_s: "Start", end_s: "End" };

type PointerOn = PointerEvent & { currentTarget: HTMLElement };

/** Where on its handle the pointer took hold, so that a mere click moves nothing. */
let grabbed_px = 0;

export function timelines(splitter: Splitter): TemplateResult {
  const { take, clock, selected } = splitter;
  return html`
    <div class="timeline">
      ${lane("Take", blocks(splitter, 0, take.duration_s), "editing")} ${timeAxis(clock, "Time in the take")}
    </div>
    ${selected ? closeUp(splitter, selected) : nothing}
  `;
}

function closeUp(splitter: Splitter, part: Part): TemplateResult {
  const { take, clock } = splitter;
  const from_s = Math.max(part.start_s - AROUND_S, 0);
  const span_s = Math.min(part.end_s + AROUND_S, take.duration_s) - from_s;
  const ends: End[] = splitter.canEdit && !part.job ? ["start_s", "end_s"] : [];
  const handles = ends.map((end) => handle(splitter, part, end, from_s, span_s));
  const cues = part.cues.map(
    ({ time_s }) => html`<span class="beat" .style=${place(span_s, time_s - from_s)}></span>`,
  );
  return html`
    <div class="timeline">
      ${lane(`Part ${take.parts.indexOf(part) + 1}`, [blocks(splitter, from_s, span_s), handles], "editing")}
      ${lane("Cues", cues, "beats")} ${timeAxis(clock, "Time around the part", from_s, span_s)}
    </div>
  `;
}

function blocks(splitter: Splitter, from_s: number, span_s: number): unknown {
  return splitter.take.parts.map((part, index) => {
    const selected = part === splitter.selected;
    const { start_s, end_s } = selected ? { ...part, ...splitter.moving } : part;
    if (end_s <= from_s || start_s >= from_s + span_s) return nothing;
    return html`
      <span
        class="block part ${selected ? "selected" : ""} ${part.recording_url ? "cut" : ""}"
        .style=${place(span_s, Math.max(start_s - from_s, 0), end_s - from_s)}
      >
        ${isInDoubt(part) ? html`<b class="doubt">?</b>` : nothing}<span
          >${index + 1}. ${splitter.titleOf(part)}</span
        >
      </span>
    `;
  });
}

export function isInDoubt({ sure, job, task, proposed_task }: Part): boolean {
  return !sure && !job && task === proposed_task;
}

function handle(splitter: Splitter, part: Part, end: End, from_s: number, span_s: number): TemplateResult {
  const time_s = splitter.moving[end] ?? part[end];

  function grab({ currentTarget, pointerId, button, clientX }: PointerOn) {
    if (button !== 0) return;
    currentTarget.setPointerCapture(pointerId);
    grabbed_px = clientX;
    splitter.drag(end, part[end]);
  }
  function move({ currentTarget, pointerId, clientX }: PointerOn) {
    const width_px = currentTarget.parentElement?.clientWidth;
    if (width_px && currentTarget.hasPointerCapture(pointerId))
      splitter.drag(end, part[end] + ((clientX - grabbed_px) / width_px) * span_s);
  }
  function press({ key }: KeyboardEvent) {
    const by_s = { ArrowLeft: -NUDGE_S, ArrowRight: NUDGE_S }[key];
    if (by_s) void splitter.trim(part, end, time_s + by_s);
  }
  return html`
    <span
      class="cue-handle"
      role="slider"
      tabindex="0"
      aria-label="${END_NAMES[end]} of the part"
      aria-valuemin="0"
      aria-valuemax=${splitter.take.duration_s}
      aria-valuenow=${time_s}
      aria-valuetext=${clockTime(time_s)}
      .style=${place(span_s, Math.max(time_s - from_s, 0))}
      @pointerdown=${grab}
      @pointermove=${move}
      @lostpointercapture=${() => splitter.trim(part, end, splitter.moving[end] ?? part[end])}
      @keydown=${press}
    ></span>
  `;
}
