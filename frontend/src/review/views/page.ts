/** The layout: what is watched on the left, and what is decided on the right. */

import { html, nothing, type TemplateResult } from "lit-html";
import { isFinished } from "../../api/progress";
import type { Recording } from "../../api/types";
import { briefing } from "../../forms/task";
import { jobBar } from "../../ui/feedback";
import type { Workstation } from "../workstation";
import { cueEditor } from "./cue-editor";
import { editorCard } from "./editor";
import { cueBar } from "./heard";
import { connectionNotice, correctionNotice, notices } from "./notices";
import { peopleBar } from "./people";
import { stage, transport } from "./player";
import { scoresCard } from "./scores";
import { segmentsCard } from "./segments";
import { setupCard } from "./setup";
import { timeline } from "./timeline";
import { timingBar } from "./timing";

export function page(workstation: Workstation): TemplateResult {
  const { store, side, panel } = workstation;
  const { recording } = store;
  return html`
    ${notices(workstation)}
    <div class="review">
      <section class="card player" aria-label="Player">
        ${stage(workstation)} ${recording.views.map((view) => peopleBar(workstation, view))}
        ${side ? timingBar(workstation, side) : nothing} ${transport(workstation)} ${cueBar(workstation)}
        ${timeline(workstation)}
      </section>
      <div class="verdicts">
        ${isFinished(recording.job) ? nothing : scoringCard(recording)}
        ${recording.status === null ? nothing : scoresCard(workstation)}
        ${recording.can_rate ? setupCard(workstation) : nothing}
        ${panel === "cues" ? cueEditor(workstation) : nothing}
        ${panel === "rating" ? ratingCards(workstation) : nothing}
      </div>
    </div>
    <div class="floating">${correctionNotice(workstation)} ${connectionNotice(store)}</div>
  `;
}

function ratingCards(workstation: Workstation): TemplateResult {
  const { segment } = workstation.selection;
  return segment
    ? html`${editorCard(workstation, segment)} ${segmentsCard(workstation)}`
    : taskCard(workstation.store.recording);
}

function scoringCard({ job, status }: Recording): TemplateResult {
  return html`
    <section class="card">
      <div class="card-body">
        <h2 class="card-title mb-2">${status === null ? "Scoring" : "Scoring again"}</h2>
        ${jobBar(job)}
        <p class="small text-secondary mt-2 mb-0">
          The results appear here when they are ready. You can leave this page.
        </p>
      </div>
    </section>
  `;
}

function taskCard({ task }: Recording): TemplateResult {
  return html`
    <section class="card">
      <div class="card-body">
        <h2 class="card-title mb-2">The task</h2>
        <div class="text-secondary">${briefing(task)}</div>
      </div>
    </section>
  `;
}
