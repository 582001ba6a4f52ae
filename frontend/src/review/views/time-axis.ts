/** The playhead over a timeline's lanes, which a click or a drag moves. */

import { html, type TemplateResult } from "lit-html";
import { clockTime } from "../../ui/format";
import type { Clock } from "../playback/clock";
import { place } from "./cue-lanes";

export function timeAxis(clock: Clock, label: string, from_s = 0, span_s = clock.duration_s): TemplateResult {
  function scrub(event: PointerEvent & { currentTarget: HTMLElement }) {
    const axis = event.currentTarget;
    if (event.type === "pointerdown" && event.button === 0) axis.setPointerCapture(event.pointerId);
    if (!axis.hasPointerCapture(event.pointerId)) return;
    const { left, width } = axis.getBoundingClientRect();
    clock.seek(from_s + ((event.clientX - left) / width) * span_s);
  }

  return html`
    <div
      class="time-axis"
      role="slider"
      tabindex="0"
      aria-label=${label}
      aria-valuemin="0"
      aria-valuemax=${clock.duration_s}
      aria-valuenow=${clock.time_s}
      aria-valuetext=${clockTime(clock.time_s)}
      @pointerdown=${scrub}
      @pointermove=${scrub}
    >
      <div class="playhead" .style=${place(span_s, Math.max(clock.time_s - from_s, 0))}></div>
    </div>
  `;
}
