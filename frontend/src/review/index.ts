/** The island in which a recording is watched and rated. */

import "../styles/review.css";
import "../styles/player.css";
import "../styles/rating.css";
import "../styles/cues.css";
import { getRecording } from "../api/client";
import { setting } from "../islands";
import { warnBeforeLeaving } from "../ui/unsaved";
import { bindKeys } from "./keys";
import { Workstation } from "./workstation";

export async function mount(root: HTMLElement): Promise<void> {
  const recording = await getRecording(setting(root, "recording"));
  root.replaceChildren();
  const workstation = new Workstation(root, recording, setting(root, "user"));
  const { store, corrections } = workstation;
  bindKeys(root, workstation);
  warnBeforeLeaving(
    () => store.outbox.pending.length > 0 || corrections.sent !== null || corrections.offset_s !== null,
  );
  store.start();
}
