/** Progress bars and alerts that every island shares. */

import { html, nothing, type TemplateResult } from "lit-html";
import type { ApiFailure } from "../api/failure";
import type { Job } from "../api/types";
import { capitalised, percent } from "./format";

function progressBar(label: string, share: number): TemplateResult {
  return html`
    <div class="d-flex justify-content-between gap-3 small text-secondary mb-1">
      <span>${label}</span><span class="tabular">${percent(share)}</span>
    </div>
    <div
      class="progress progress-sm"
      role="progressbar"
      aria-label=${label}
      aria-valuenow=${Math.round(share * 100)}
    >
      <div class="progress-bar" .style=${`width: ${percent(share)}`}></div>
    </div>
  `;
}

export function jobBar(job: Job): TemplateResult {
  return progressBar(
    job.state === "queued" ? "Waiting its turn" : capitalised(job.stage) || "Working",
    job.progress,
  );
}

export function uploadBar(sent: number): TemplateResult {
  return progressBar(sent < 1 ? "Uploading" : "Checking the file", sent);
}

export function alertBox(
  tone: "danger" | "warning" | "success",
  content: unknown,
  action: unknown = nothing,
): TemplateResult {
  return html`
    <div
      class="alert alert-${tone} d-flex gap-3 align-items-center justify-content-between"
      role=${tone === "success" ? "status" : "alert"}
    >
      <div>${content}</div>
      ${action}
    </div>
  `;
}

/** Signing in happens in another tab, so that this one keeps what hasn't been sent. */
export function signInLink(): TemplateResult {
  return html`<a class="btn btn-sm" href="/" target="_blank">Sign in again in a new tab</a>`;
}

export function failureAlert(failure: ApiFailure, advice = "", action: unknown = nothing): TemplateResult {
  return alertBox(
    failure.kind === "refused" ? "danger" : "warning",
    `${failure.message} ${advice}`,
    failure.kind === "signed-out" ? signInLink() : action,
  );
}
