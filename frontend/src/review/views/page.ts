/** The layout: what is watched on the left, and what is decided on the right. */

import { html, nothing, type TemplateResult } from "lit-html";
import { isFinished } from "../../api/progress";
import type { Recording } from "../../api/types";
import { jobBar } from "../../ui/feedback";
import type { Workstation } from "../workstation";
import { editorCard } from "./editor";
import { connectionNotice, notices } from "./notices";
import { stage, transport } from "./player";
import { scoresCard } from "./scores";
import { segmentsCard } from "./segments";
import { timeline } from "./timeline";

export function page(workstation: Workstation): TemplateResult {
  const {
    store,
    selection: { segment },
  } = workstation;
  const { recording } = store;
  return html`
    ${notices(store)}
    <div class="review">
      <section class="card player" aria-label="Player">
        ${stage(workstation)} ${transport(workstation)} ${timeline(workstation)}
      </section>
      <div class="verdicts">
        ${isFinished(recording.job) ? nothing : scoringCard(recording)}
        ${recording.status === null ? nothing : scoresCard(store)}
        ${segment ? html`${editorCard(workstation, segment)} ${segmentsCard(workstation)}` : taskCard(recording)}
      </div>
    </div>
    ${connectionNotice(store)}
  `;
}

function scoringCard({ job }: Recording): TemplateResult {
  return html`
    <section class="card">
      <div class="card-body">
        <h2 class="card-title mb-2">Scoring</h2>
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
        <p class="text-secondary mb-0">${task.instructions}</p>
      </div>
    </section>
  `;
}
