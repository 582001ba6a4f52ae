/** What has been entered in the upload form, and its way to the server. Only success clears it. */

import { checkUpload } from "../api/client";
import { type ApiFailure, asFailure } from "../api/failure";
import type { Recording, Task } from "../api/types";
import { chosenFile, uploadRecording } from "../api/upload";
import { refreshList } from "../progress/list";
import type { TabStorage } from "../ui/unsaved";

interface Draft {
  task: string;
  cues: string;
}

const BLANK: Draft = { task: "", cues: "" };

export class Uploader {
  draft: Draft;
  /** The share of the video that has been sent; null unless an upload is under way. */
  sent: number | null = null;
  failure: ApiFailure | null = null;
  uploaded: Recording | null = null;

  constructor(
    private readonly sessionId: string,
    readonly studyId: string,
    readonly tasks: Task[],
    private readonly storage: TabStorage<Draft>,
    private readonly onChange: () => void,
  ) {
    this.draft = storage.read() ?? BLANK;
  }

  get task(): Task | undefined {
    return this.tasks.find(({ name }) => name === this.draft.task);
  }

  edit(change: Partial<Draft>): void {
    this.draft = { ...this.draft, ...change };
    this.storage.write(this.draft);
    this.uploaded = null;
    this.onChange();
  }

  show(failure: ApiFailure | null): void {
    this.failure = failure;
    this.onChange();
  }

  /** Takes the form's videos, and says whether the server took the recording. */
  async send(form: FormData): Promise<boolean> {
    const entered = { task: this.draft.task, cues: this.task?.cues.length ? this.draft.cues : "" };
    for (const [field, value] of Object.entries(entered)) form.set(field, value);
    const side = chosenFile(form, "side_video");
    if (!side) form.delete("side_video");
    const sizes = {
      size_bytes: chosenFile(form, "video")?.size ?? 0,
      ...(side && { side_size_bytes: side.size }),
    };
    this.failure = this.uploaded = null;
    this.#showSent(0);
    try {
      // The server would otherwise take in the whole video before it could refuse a mistyped cue.
      await checkUpload(this.sessionId, { ...entered, ...sizes });
      const recording = await uploadRecording(this.sessionId, form, (share) => this.#showSent(share));
      this.edit(BLANK);
      this.uploaded = recording;
      void refreshList();
      return true;
    } catch (error) {
      this.failure = asFailure(error);
      return false;
    } finally {
      this.#showSent(null);
    }
  }

  #showSent(share: number | null): void {
    this.sent = share;
    this.onChange();
  }
}
