/** Buttons that show only a picture. */

import { html, type TemplateResult } from "lit-html";

const PATHS = {
  play: "M8 5v14l11-7z",
  pause: "M7 5h3v14H7zM14 5h3v14h-3z",
  stepBack: "M6 6v12M18 6v12l-8-6z",
  stepOn: "M18 6v12M6 6v12l8-6z",
  previous: "M15 6l-6 6 6 6",
  next: "M9 6l6 6-6 6",
};

interface IconButton {
  icon: keyof typeof PATHS;
  label: string;
  /** The key that does the same, as people read it. */
  key?: string;
  action: () => void;
  disabled?: boolean;
  className?: string;
}

export function iconButton({
  icon,
  label,
  key,
  action,
  disabled = false,
  className = "",
}: IconButton): TemplateResult {
  return html`
    <button
      class="btn btn-icon ${className}"
      aria-label=${label}
      title=${key ? `${label} (${key})` : label}
      ?disabled=${disabled}
      @click=${action}
    >
      <svg
        class="icon"
        viewBox="0 0 24 24"
        fill="none"
        stroke="currentColor"
        stroke-linecap="round"
        stroke-linejoin="round"
        aria-hidden="true"
      >
        <path d=${PATHS[icon]} />
      </svg>
    </button>
  `;
}
