/** The island for a recording that is being scored, in a list of recordings. */

import { html, nothing, render } from "lit-html";
import { isFinished, watchProgress } from "../api/progress";
import { setting } from "../islands";
import { jobBar, signInLink } from "../ui/feedback";
import { refreshList } from "./list";

export function mount(root: HTMLElement): void {
  const bar = document.createElement("div");

  function show(content: unknown): void {
    render(content, bar);
    if (!bar.isConnected) root.replaceChildren(bar);
  }

  const stop = watchProgress({
    id: setting(root, "recording"),
    onProgress({ job }) {
      if (!root.isConnected) stop();
      else if (isFinished(job)) void refreshList();
      else show(jobBar(job));
    },
    onTrouble: ({ kind, message }) =>
      show(html`
        <p class="small mb-1" role="status">${message} Progress can't be shown.</p>
        ${kind === "signed-out" ? signInLink() : nothing}
      `),
  });
}
