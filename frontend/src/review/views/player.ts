/** The videos and the 3D view side by side, and the buttons that move them. */

import { html, nothing, type TemplateResult } from "lit-html";
import { isFinished } from "../../api/progress";
import type { Recording } from "../../api/types";
import { capitalised, clockTime, percent } from "../../ui/format";
import type { Clock } from "../playback/clock";
import { SIDE_COLOURS } from "../playback/pose";
import type { Screen, SideScreen } from "../screen";
import type { Workstation } from "../workstation";
import { iconButton } from "./icons";

const SPEEDS = [1, 0.5, 0.25];

export function stage(workstation: Workstation): TemplateResult {
  const { front, side, scene, showsSkeleton } = workstation;
  return html`
    <div
      class="stage ${side ? "two-views" : ""} ${showsSkeleton ? "" : "bare"}"
      .style=${`--picture-ratio: ${front.view.width / front.view.height}`}
    >
      ${videoPane(workstation, front, null)}
      ${side ? videoPane(workstation, side, sideAbsence(side)) : nothing}
      <div class="pane pane-3d">
        ${
          typeof scene === "object"
            ? html`${scene.canvas}
                <div class="pane-tools">
                  <span>Drag to turn</span>
                  <button class="btn btn-sm btn-dark" @click=${() => scene.resetView()}>Reset view</button>
                </div>`
            : nothing
        }
        ${note(sceneNote(workstation))}
      </div>
    </div>
  `;
}

function note(text: string | null): unknown {
  return text === null ? nothing : html`<p class="pane-note">${text}</p>`;
}

function videoPane(
  { store: { recording } }: Workstation,
  screen: Screen,
  absence: string | null,
): TemplateResult {
  const { video, overlay, view } = screen;
  const tags = [
    recording.views.length > 1 && capitalised(view.angle),
    view.mirrored && "Mirrored",
    view.is_motion && "Motion file",
  ];
  return html`
    <div class="pane pane-video pane-${view.angle} ${absence ? "absent" : ""}">
      ${typeof video === "object" ? video : nothing} ${overlay.canvas}
      ${note(absence ?? videoNote(recording, screen))}
      <div class="pane-badges">
        ${tags.filter(Boolean).map((tag) => html`<span class="badge">${tag}</span>`)}
        ${recording.simulated && view.angle === "front" ? html`<span class="badge simulated">Simulated</span>` : nothing}
      </div>
    </div>
  `;
}

function sideAbsence({ view, filming }: SideScreen): string | null {
  if (!view.timing) return "The side video appears once it is aligned.";
  return filming ? null : "The side camera wasn't filming at this moment.";
}

function videoNote(recording: Recording, { video, view }: Screen): string | null {
  if (view.is_motion) return null;
  if (!recording.can_see_video) return "Your role in this study doesn't include the video.";
  if (video === "failed") return "The video couldn't be played. Reload the page to try again.";
  if (video !== "waiting") return null;
  if (!recording.video_job || isFinished(recording.video_job)) return "There is no video to show.";
  return `Preparing the video… ${percent(recording.video_job.progress)}`;
}

function sceneNote({
  scene,
  pose,
  front,
  clock: { frame },
  store: { recording },
}: Workstation): string | null {
  if (scene === "failed") return "The 3D view couldn't start. It needs a browser with WebGL turned on.";
  if (pose && frame !== null && scene !== "loading") {
    return pose.joints.some((joint) => pose.xyz_m(frame, joint))
      ? null
      : "The child isn't seen in this frame.";
  }
  if (front.view.pose_url) return "Loading the 3D view…";
  return isFinished(recording.job) ? "There is no skeleton to show." : "The 3D view appears after scoring.";
}

export function transport(workstation: Workstation): TemplateResult {
  const { clock, pose, store, front } = workstation;
  const { playing, frame } = clock;
  const disabled = frame === null;
  return html`
    <div class="transport">
      <div class="d-flex gap-1">
        ${iconButton({ icon: "stepBack", label: "Back one frame", key: "←", action: () => clock.step(-1), disabled })}
        ${iconButton({
          icon: playing ? "pause" : "play",
          label: playing ? "Pause" : "Play",
          key: "space",
          action: () => clock.toggle(),
          className: "btn-primary",
        })}
        ${iconButton({ icon: "stepOn", label: "On one frame", key: "→", action: () => clock.step(1), disabled })}
        ${speedButton(clock)}
      </div>
      <div class="tabular me-auto">
        <b>${clockTime(clock.time_s)}</b>
        <span class="text-secondary">/ ${clockTime(clock.duration_s)}</span>
        ${frame === null ? nothing : html`<span class="text-secondary small ms-2">Frame ${frame}</span>`}
      </div>
      ${
        pose
          ? html`
              <div class="d-grid">
                <span class="side side-left" .style=${`--side-colour: ${SIDE_COLOURS.left}`}
                  >Child's left</span
                >
                <span class="side" .style=${`--side-colour: ${SIDE_COLOURS.right}`}>Child's right</span>
              </div>
              <label class="form-check form-switch m-0" ?hidden=${front.view.is_motion}>
                <input
                  class="form-check-input"
                  type="checkbox"
                  checked
                  @change=${() => workstation.toggleSkeleton()}
                />
                <span class="form-check-label">Skeleton</span>
              </label>
            `
          : nothing
      }
      ${store.recording.can_rate ? setupButton(workstation) : nothing}
    </div>
  `;
}

function speedButton(clock: Clock): TemplateResult {
  const next = SPEEDS[SPEEDS.indexOf(clock.speed) + 1] ?? 1;
  return html`
    <button
      class="btn btn-sm tabular"
      aria-label="Speed ${clock.speed}×"
      title="Change the speed to ${next}×"
      @click=${() => (clock.speed = next)}
    >
      ${clock.speed}×
    </button>
  `;
}

function setupButton(workstation: Workstation): TemplateResult {
  const open = workstation.panel === "setup";
  return html`
    <button
      class="btn btn-sm ${open ? "active" : ""}"
      aria-expanded=${open}
      title="What the recording is scored from, and who changed that"
      @click=${() => workstation.open(open ? "rating" : "setup")}
    >
      Set-up
    </button>
  `;
}
