/** The island that adds a recording to a session. */

import { render } from "lit-html";
import { getTasks } from "../api/client";
import { setting } from "../islands";
import { TabStorage, warnBeforeLeaving } from "../ui/unsaved";
import { Uploader } from "./uploader";
import { uploadForm } from "./view";

export async function mount(root: HTMLElement): Promise<void> {
  const sessionId = setting(root, "session");
  const studyId = setting(root, "study");
  const tasks = await getTasks(studyId);
  const draw = () => render(uploadForm(uploader), root);
  const uploader = new Uploader(
    sessionId,
    studyId,
    tasks,
    new TabStorage(setting(root, "user"), `upload:${sessionId}`),
    draw,
  );
  warnBeforeLeaving(() => uploader.sent !== null);
  root.replaceChildren();
  draw();
}
