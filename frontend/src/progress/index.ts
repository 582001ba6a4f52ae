/** The island for a recording or a take that is being worked on, in a list of them. */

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

  const { take } = root.dataset;
  const stop = watchProgress({
    id: take ?? setting(root, "recording"),
    onProgress({ job, video_job }) {
      // A take's video jobs also cut out its parts.
      const awaited = take && video_job && isFinished(job) ? video_job : job;
      if (!root.isConnected) stop();
      else if (isFinished(awaited)) void refreshList();
      else show(jobBar(awaited));
    },
    onTrouble: ({ kind, message }) =>
      show(html`
        <p class="small mb-1" role="status">${message} Progress can't be shown.</p>
        ${kind === "signed-out" ? signInLink() : nothing}
      `),
  });
}
