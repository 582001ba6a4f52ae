/** What lies on the timeline above the segments: cues, the metronome's beats, and what was left out. */

import { html, nothing, type TemplateResult } from "lit-html";
import { guard } from "lit-html/directives/guard.js";
import type { Cue } from "../../api/types";
import { clockTime } from "../../ui/format";
import type { Workstation } from "../workstation";

export const NUDGE_S = 0.05;
const STRIDE_S = 0.5;
/** A finger that only means to select a cue still moves a little. */
const SLACK_PX = 4;

type PointerOn = PointerEvent & { currentTarget: HTMLElement };

/** There is one pointer to drag with, and the drag must outlast each redrawing. */
let drag: { from_px: number; from_s: number; moved: boolean } | null = null;

export function lane(name: string, content: unknown, className = ""): TemplateResult {
  return html`<div class="lane ${className}">
    <span class="lane-name">${name}</span>
    <div class="lane-track">${content}</div>
  </div>`;
}

export function place(duration_s: number, start_s: number, end_s?: number): string {
  const share = (time_s: number) => `${(100 * Math.min(time_s, duration_s)) / duration_s}%`;
  const width = end_s === undefined ? "" : `width: ${share(Math.min(end_s, duration_s) - start_s)};`;
  return `left: ${share(start_s)}; ${width}`;
}

export function cueLanes(workstation: Workstation): unknown {
  const { store, clock, cueDraft, panel } = workstation;
  const { recording, hearing } = store;
  const { duration_s } = clock;
  if (recording.task.cues.length === 0) return nothing;
  const editing = panel === "cues";
  const cues = editing ? cueDraft.cues : recording.cues;
  const marks = cues.map((cue) => {
    const later = cues.filter(({ time_s }) => time_s > cue.time_s).map(({ time_s }) => time_s);
    const span = place(duration_s, cue.time_s, Math.min(...later, duration_s));
    return html`<span class="cue" .style=${span}><span>${cue.cue}</span></span>`;
  });
  const beats = () =>
    hearing?.beats_s.map((time_s) => html`<span class="beat" .style=${place(duration_s, time_s)}></span>`);
  const leftOut = hearing?.left_out.map(
    ({ start_s, end_s }) => html`<span class="left-out" .style=${place(duration_s, start_s, end_s)}></span>`,
  );
  const handles = editing ? cues.map((cue) => handle(workstation, cue)) : nothing;
  return html`
    ${lane("Cue", html`${editing ? leftOut : nothing} ${marks} ${handles}`, editing ? "editing" : "")}
    ${hearing?.beats_s.length ? lane("Beat", guard([hearing], beats), "beats") : nothing}
  `;
}

function handle({ cueDraft, clock }: Workstation, cue: Cue): TemplateResult {
  // Among close cues, a handle's reach must not cover its neighbours.
  const gaps_s = cueDraft.cues
    .filter((other) => other !== cue)
    .map(({ time_s }) => Math.abs(time_s - cue.time_s));
  const reach = `max-width: ${(100 * Math.min(...gaps_s, clock.duration_s)) / clock.duration_s}%`;

  function grab({ currentTarget, pointerId, clientX, button }: PointerOn) {
    if (button !== 0) return;
    currentTarget.setPointerCapture(pointerId);
    drag = { from_px: clientX, from_s: cue.time_s, moved: false };
    clock.pause();
    clock.seek(cue.time_s);
    cueDraft.select(cue);
  }
  function move({ currentTarget, pointerId, clientX }: PointerOn) {
    const width_px = currentTarget.parentElement?.clientWidth;
    if (!drag || !width_px || !currentTarget.hasPointerCapture(pointerId)) return;
    const by_px = clientX - drag.from_px;
    if (!drag.moved && Math.abs(by_px) < SLACK_PX) return;
    cueDraft.moveTo(drag.from_s + (by_px / width_px) * clock.duration_s, drag.moved);
    drag.moved = true;
  }
  function press(event: KeyboardEvent) {
    const step_s = event.shiftKey ? STRIDE_S : NUDGE_S;
    const actions: Record<string, () => void> = {
      ArrowLeft: () => cueDraft.moveTo(cue.time_s - step_s, event.repeat),
      ArrowRight: () => cueDraft.moveTo(cue.time_s + step_s, event.repeat),
      Delete: () => cueDraft.remove(),
      Backspace: () => cueDraft.remove(),
    };
    const action = actions[event.key];
    if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    // A tap may have selected another cue since this one took the focus.
    cueDraft.select(cue);
    action();
  }
  return html`
    <span
      class="cue-handle ${cue === cueDraft.selected ? "selected" : ""}"
      role="slider"
      tabindex="0"
      aria-label="Cue ${cueDraft.inOrder.indexOf(cue) + 1}: ${cue.cue}"
      aria-valuemin="0"
      aria-valuemax=${Math.max(clock.duration_s, cue.time_s)}
      aria-valuenow=${cue.time_s}
      aria-valuetext=${clockTime(cue.time_s)}
      .style=${`${place(clock.duration_s, cue.time_s)} ${reach}`}
      @focus=${() => cueDraft.select(cue)}
      @pointerdown=${grab}
      @pointermove=${move}
      @keydown=${press}
    ></span>
  `;
}
