/** What has been entered in the upload form, and its way to the server. Only success clears it. */

import { checkTake, checkUpload } from "../api/client";
import { type ApiFailure, asFailure } from "../api/failure";
import type { Recording, Take, Task } from "../api/types";
import { chosenFile, uploadRecording, uploadTake } from "../api/upload";
import { MOTION_SUFFIXES } from "../forms/fields";
import { SITTING } from "../forms/task";
import { refreshList } from "../progress/list";
import type { TabStorage } from "../ui/unsaved";

export type CuesFrom = "sound" | "later" | "text" | "form";

interface Draft {
  task: string;
  cuesFrom: CuesFrom;
  cues: string;
  firstCue: string;
}

const BLANK: Draft = { task: "", cuesFrom: "sound", cues: "", firstCue: "" };

export class Uploader {
  draft: Draft;
  /** The share of the video that has been sent; null unless an upload is under way. */
  sent: number | null = null;
  failure: ApiFailure | null = null;
  uploaded: Recording | Take | null = null;
  isMotion = false;
  /** The fields that the server has objected to, for the file that is chosen. */
  readonly asked = new Set<string>();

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

  get isSitting(): boolean {
    return this.draft.task === SITTING;
  }

  /** Where the task's cues can come from, the default first. */
  get cueSources(): CuesFrom[] {
    if (!this.task?.cues.length) return [];
    const sources: CuesFrom[] = [this.isMotion ? "later" : "sound", "text"];
    return this.task.form_cues.length > 0 ? [...sources, "form"] : sources;
  }

  get cuesFrom(): CuesFrom | undefined {
    return this.cueSources.find((source) => source === this.draft.cuesFrom) ?? this.cueSources[0];
  }

  choose(file: File | undefined): void {
    this.isMotion = MOTION_SUFFIXES.some((suffix) => file?.name.toLowerCase().endsWith(suffix));
    // One file's frame rate must not pass for another's.
    this.asked.clear();
    this.onChange();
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

  /** Takes the form's videos, and says whether the server took them. */
  async send(form: FormData): Promise<boolean> {
    this.failure = this.uploaded = null;
    this.#showSent(0);
    try {
      const uploaded = await (this.isSitting ? this.#sendTake(form) : this.#sendRecording(form));
      this.choose(undefined);
      this.edit(BLANK);
      this.uploaded = uploaded;
      void refreshList();
      return true;
    } catch (error) {
      this.failure = asFailure(error);
      for (const field of Object.keys(this.failure.fields)) this.asked.add(field);
      return false;
    } finally {
      this.#showSent(null);
    }
  }

  async #sendTake(form: FormData): Promise<Take> {
    await checkTake(this.sessionId, { size_bytes: chosenFile(form, "video")?.size ?? 0 });
    return uploadTake(this.sessionId, form, (share) => this.#showSent(share));
  }

  async #sendRecording(form: FormData): Promise<Recording> {
    const { task, cues, firstCue } = this.draft;
    const entered = {
      task,
      cues: this.cuesFrom === "text" ? cues : "",
      ...(this.cuesFrom === "form" && { first_cue_s: Number(firstCue) }),
    };
    for (const [field, value] of Object.entries(entered)) form.set(field, String(value));
    const side = chosenFile(form, "side_video");
    if (!side) form.delete("side_video");
    const sizes = {
      size_bytes: chosenFile(form, "video")?.size ?? 0,
      ...(side && { side_size_bytes: side.size }),
    };
    // The server would otherwise take in the whole video before it could refuse a mistyped cue.
    await checkUpload(this.sessionId, { ...entered, ...sizes });
    return uploadRecording(this.sessionId, form, (share) => this.#showSent(share));
  }

  #showSent(share: number | null): void {
    this.sent = share;
    this.onChange();
  }
}
