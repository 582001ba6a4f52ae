/** How the side video lies on the front video's clock, and the controls that move it. */

import { html, nothing, type TemplateResult } from "lit-html";
import type { Timing } from "../../api/types";
import type { EventOn } from "../../forms/fields";
import type { SideScreen } from "../screen";
import type { Workstation } from "../workstation";
import { doubtPrompt } from "./wording";

const METHODS: Record<Timing["method"], string> = {
  sound: "Aligned by sound",
  movement: "Aligned by movement",
  person: "Aligned by hand",
};

export function timingBar(workstation: Workstation, side: SideScreen): unknown {
  const { timing } = side.view;
  if (!timing) return nothing;
  const { store, corrections, offset_s } = workstation;
  const { can_rate } = store.recording;
  const confirm = can_rate ? () => corrections.align(side.view, offset_s) : null;
  return html`
    <div class="player-bar" role="group" aria-label="Alignment">
      <b>${METHODS[timing.method]}</b>
      ${can_rate ? nudges(workstation, side) : html`<span>The side video starts at ${offset_s.toFixed(3)} s</span>`}
      ${timing.sure ? nothing : doubtPrompt("Unsure: not used for scores", confirm)}
    </div>
  `;
}

function nudges({ corrections, offset_s }: Workstation, { view, frame_s }: SideScreen): TemplateResult {
  const nudge = (frames: number, text: string, hint: string) => html`
    <button
      class="btn"
      title=${hint}
      ?disabled=${frame_s === undefined}
      @click=${() => corrections.align(view, offset_s + frames * (frame_s ?? 0))}
    >
      ${text}
    </button>
  `;
  function typed({ currentTarget: input }: EventOn<HTMLInputElement>) {
    if (input.reportValidity()) corrections.align(view, input.valueAsNumber);
  }
  return html`
    <div class="input-group input-group-sm offset">
      <label class="input-group-text" for="offset">Side starts at</label>
      <input
        id="offset"
        class="form-control tabular"
        type="number"
        required
        step="any"
        .value=${offset_s.toFixed(3)}
        @change=${typed}
      />
      <span class="input-group-text">s</span>
      ${nudge(-1, "−1 frame", "Start the side video one frame earlier")}
      ${nudge(1, "+1 frame", "Start the side video one frame later")}
    </div>
  `;
}
