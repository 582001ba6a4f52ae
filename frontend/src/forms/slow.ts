/** The island for a form whose answer takes seconds: its button says so, and can't be pressed twice. */

import { setting } from "../islands";

export function mount(root: HTMLElement): void {
  root.addEventListener("submit", ({ submitter }) => {
    if (!(submitter instanceof HTMLButtonElement)) return;
    submitter.disabled = true;
    submitter.textContent = setting(root, "busy");
  });
}
