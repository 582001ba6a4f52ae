/** Changes to what a recording is scored from. They are sent in order, and none costs a rating unasked. */

import {
  checkSideVideo,
  getTasks,
  setCues,
  setMirrored,
  setOffset,
  setPeople,
  setTask,
  useHeardCues,
} from "../api/client";
import { type ApiFailure, asFailure } from "../api/failure";
import type { Cue, Recording, Task, View } from "../api/types";
import { chosenFile, uploadSideVideo } from "../api/upload";
import { cuesAsText } from "../forms/fields";
import type { CueDraft } from "./cues";
import type { Store } from "./store";

type Send = (despite_ratings: boolean) => Promise<Recording>;

/** Long enough for a run of nudges to be scored once. */
const NUDGE_PAUSE_MS = 600;

export class Corrections {
  failure: ApiFailure | null = null;
  /** The server's warning about ratings, while it waits for an answer. */
  question: { warning: string; answer: (goAhead: boolean) => void } | null = null;
  /** The share of a side video that has been sent; null unless an upload is under way. */
  sent: number | null = null;
  /** An offset that the player uses already, and that the server doesn't have yet. */
  offset_s: number | null = null;
  /** The study's tasks, while another is being chosen for the recording. */
  retasking: { tasks: Task[]; chosen: string } | null = null;
  #nudge: number | undefined;
  #last = Promise.resolve(true);

  constructor(
    private readonly store: Store,
    private readonly cueDraft: CueDraft,
    private readonly onChange: () => void,
  ) {}

  async saveCues(): Promise<void> {
    const { cues, inOrder } = this.cueDraft;
    if ((await this.#sendCues(inOrder)) && cues === this.cueDraft.cues) this.cueDraft.discard();
  }

  confirmCues(): void {
    void this.#sendCues(this.store.recording.cues);
  }

  async useHeardCues(): Promise<void> {
    const { id } = this.store.recording;
    if (await this.#make((despite_ratings) => useHeardCues(id, { despite_ratings }))) this.cueDraft.discard();
  }

  async offerTasks(): Promise<void> {
    const { study_id, task } = this.store.recording;
    try {
      this.retasking = { tasks: await getTasks(study_id), chosen: task.name };
      this.show(null);
    } catch (error) {
      this.show(asFailure(error));
    }
  }

  /** With no name, gives up choosing. */
  chooseTask(name?: string): void {
    this.retasking = this.retasking && name !== undefined ? { ...this.retasking, chosen: name } : null;
    this.onChange();
  }

  async saveTask(task: string): Promise<void> {
    const { id } = this.store.recording;
    if (!(await this.#make((despite_ratings) => setTask(id, { task, despite_ratings })))) return;
    this.cueDraft.discard();
    this.chooseTask();
  }

  follow({ id }: View, people: number[]): void {
    void this.#make((despite_ratings) => setPeople(id, { people, despite_ratings }));
  }

  mirror({ id }: View, mirrored: boolean): void {
    void this.#make((despite_ratings) => setMirrored(id, { mirrored, despite_ratings }));
  }

  align({ id }: View, offset_s: number): void {
    this.offset_s = offset_s;
    this.onChange();
    const save = async () => {
      await this.#make((despite_ratings) => setOffset(id, { offset_s, despite_ratings }));
      if (this.offset_s === offset_s) this.offset_s = null;
      this.onChange();
    };
    clearTimeout(this.#nudge);
    this.#nudge = setTimeout(() => void save(), NUDGE_PAUSE_MS);
  }

  addSideVideo(form: FormData): void {
    const { id } = this.store.recording;
    const size_bytes = chosenFile(form, "side_video")?.size ?? 0;
    void this.#make(async (despite_ratings) => {
      try {
        this.#showSent(0);
        await checkSideVideo(id, { size_bytes, despite_ratings });
        form.set("despite_ratings", String(despite_ratings));
        return await uploadSideVideo(id, form, (share) => this.#showSent(share));
      } finally {
        this.#showSent(null);
      }
    });
  }

  show(failure: ApiFailure | null): void {
    this.failure = failure;
    this.onChange();
  }

  #sendCues(cues: Cue[]): Promise<boolean> {
    const { id } = this.store.recording;
    return this.#make((despite_ratings) => setCues(id, { cues: cuesAsText(cues), despite_ratings }));
  }

  /** Says whether the change was made. */
  #make(send: Send): Promise<boolean> {
    this.question?.answer(false);
    return (this.#last = this.#last.then(() => this.#attempt(send, false)));
  }

  async #attempt(send: Send, despite_ratings: boolean): Promise<boolean> {
    try {
      const recording = await send(despite_ratings);
      this.failure = null;
      this.store.adopt(recording);
      return true;
    } catch (error) {
      const failure = asFailure(error);
      const [warning] = failure.fields.despite_ratings ?? [];
      if (warning) return (await this.#ask(warning)) && this.#attempt(send, true);
      this.show(failure);
      return false;
    }
  }

  async #ask(warning: string): Promise<boolean> {
    const goAhead = await new Promise<boolean>((answer) => {
      this.question = { warning, answer };
      this.show(null);
    });
    this.question = null;
    this.onChange();
    return goAhead;
  }

  #showSent(share: number | null): void {
    this.sent = share;
    this.onChange();
  }
}
