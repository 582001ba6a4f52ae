/** The island for a recording that is being scored, in a list of recordings. */

import { render } from "lit-html";
import { isFinished, watchProgress } from "../api/progress";
import { setting } from "../islands";
import { jobBar } from "../ui/feedback";
import { refreshList } from "./list";

export function mount(root: HTMLElement): void {
  const bar = document.createElement("div");
  const stop = watchProgress(setting(root, "recording"), ({ job }) => {
    if (!root.isConnected) {
      stop();
    } else if (isFinished(job)) {
      void refreshList();
    } else {
      render(jobBar(job), bar);
      if (!bar.isConnected) root.replaceChildren(bar);
    }
  });
}
