/** What has been entered in the upload form, and its way to the server. Only success clears it. */

import { checkUpload, readCueFile } from "../api/client";
import { ApiFailure, asFailure } from "../api/failure";
import type { Recording, Task } from "../api/types";
import { uploadRecording } from "../api/upload";
import { refreshList } from "../progress/list";
import type { TabStorage } from "../ui/unsaved";

interface Draft {
  task: string;
  cues: string;
}

const BLANK: Draft = { task: "", cues: "" };
export const CUES_HEADER = "time_s,cue";

export class Uploader {
  draft: Draft;
  /** The share of the video that has been sent; null unless an upload is under way. */
  sent: number | null = null;
  failure: ApiFailure | null = null;
  uploaded: Recording | null = null;

  constructor(
    private readonly sessionId: string,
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

  async fillCues(file: File): Promise<void> {
    try {
      const cues = await readCueFile(this.draft.task, file);
      this.failure = null;
      this.edit({ cues: [CUES_HEADER, ...cues.map(({ time_s, cue }) => `${time_s},${cue}`)].join("\n") });
    } catch (error) {
      const failure = asFailure(error);
      const byField = new ApiFailure("refused", failure.message, { cues: [failure.message] });
      this.failure = failure.kind === "refused" ? byField : failure;
      this.onChange();
    }
  }

  /** Says whether the server took the recording. */
  async send(video: File): Promise<boolean> {
    const entered = { task: this.draft.task, cues: this.task?.cues.length ? this.draft.cues : "" };
    this.failure = this.uploaded = null;
    this.#showSent(0);
    try {
      // The server would otherwise take in the whole video before it could refuse a mistyped cue.
      await checkUpload(this.sessionId, { ...entered, size_bytes: video.size });
      const recording = await uploadRecording(this.sessionId, { ...entered, video }, (share) =>
        this.#showSent(share),
      );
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
