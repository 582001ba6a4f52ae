/** Live job states, over the page's one socket. The server repeats the present state on each connection. */

import ReconnectingWebSocket from "partysocket/ws";
import { connectionFailure } from "./client";
import type { ApiFailure } from "./failure";
import type { Job, Recording } from "./types";

export type Progress = Pick<Recording, "id" | "job" | "video_job">;

interface Watcher {
  id: string;
  /** Called with the present state, and with each change. */
  onProgress: (progress: Progress) => void;
  /** Called when no more is coming for now. The next progress means that the trouble is over. */
  onTrouble: (failure: ApiFailure) => void;
}

const watchers = new Set<Watcher>();
let socket: ReconnectingWebSocket | undefined;

/** A motion file has no video, and so no job for one. */
export function isFinished(job: Job | null): boolean {
  return job === null || job.state === "done" || job.state === "failed";
}

/** Returns the way to stop. */
export function watchProgress(watcher: Watcher): () => void {
  watchers.add(watcher);
  socket ??= connect();
  if (socket.readyState === WebSocket.OPEN) subscribe();
  return () => watchers.delete(watcher);
}

function subscribe(): void {
  socket?.send(JSON.stringify({ recordings: [...new Set([...watchers].map(({ id }) => id))] }));
}

/** A browser doesn't say why a socket was refused, so an ordinary call has to find out. */
async function explainClosure(): Promise<void> {
  const failure = watchers.size > 0 ? await connectionFailure() : null;
  if (failure && socket?.readyState !== WebSocket.OPEN)
    for (const { onTrouble } of [...watchers]) onTrouble(failure);
}

function connect(): ReconnectingWebSocket {
  const url = `${location.origin.replace(/^http/, "ws")}/ws/progress/`;
  const opened = new ReconnectingWebSocket(url, [], {
    minReconnectionDelay: 1000,
    maxReconnectionDelay: 4000,
  });
  opened.addEventListener("open", subscribe);
  opened.addEventListener("close", () => void explainClosure());
  opened.addEventListener("message", ({ data }: MessageEvent<string>) => {
    const progress = JSON.parse(data) as Progress;
    for (const { id, onProgress } of [...watchers]) if (id === progress.id) onProgress(progress);
  });
  return opened;
}
