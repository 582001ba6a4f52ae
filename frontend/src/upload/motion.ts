/** What a motion file may not say about itself. Each question appears once the server has asked it. */

import { html, nothing, type TemplateResult } from "lit-html";
import type { Schemas } from "../api/types";
import { feedback, numberField } from "../forms/fields";
import type { Uploader } from "./uploader";

const LAYOUTS: Record<Schemas["LayoutEnum"], string> = {
  body_25: "BODY_25",
  body_25b: "BODY_25B",
  coco: "COCO",
};

export function motionQuestions(uploader: Uploader): TemplateResult {
  const { asked, failure } = uploader;
  return html`${asked.has("fps") ? numberField({ name: "fps", label: "Frames a second", failure }) : nothing}
  ${asked.has("layout") ? layoutField(uploader) : nothing}`;
}

function layoutField({ failure }: Uploader): TemplateResult {
  const { invalid, notes } = feedback(failure, "layout", "");
  return html`
    <div class="mb-3">
      <label class="form-label" for="field-layout">OpenPose layout</label>
      <select
        id="field-layout"
        name="layout"
        required
        class="form-select ${invalid ? "is-invalid" : ""}"
        aria-invalid=${invalid}
        aria-describedby="field-layout-notes"
      >
        <option value="">Choose a layout</option>
        ${Object.entries(LAYOUTS).map(([name, label]) => html`<option value=${name}>${label}</option>`)}
      </select>
      ${notes}
    </div>
  `;
}
