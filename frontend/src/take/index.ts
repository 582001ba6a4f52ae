/** The island in which a long take is split into its tasks. */

import "../styles/review.css";
import "../styles/player.css";
import "../styles/cues.css";
import "../styles/take.css";
import { render } from "lit-html";
import { getTake, getTasks } from "../api/client";
import { setting } from "../islands";
import { warnBeforeLeaving } from "../ui/unsaved";
import { takePage } from "./page";
import { Splitter } from "./splitter";

export async function mount(root: HTMLElement): Promise<void> {
  const [take, tasks] = await Promise.all([getTake(setting(root, "take")), getTasks(setting(root, "study"))]);
  const draw = () => render(takePage(splitter, setting(root, "sessionUrl")), root);
  const splitter = new Splitter(take, tasks, draw);
  warnBeforeLeaving(() => splitter.saving > 0);
  root.replaceChildren();
  splitter.start();
}
