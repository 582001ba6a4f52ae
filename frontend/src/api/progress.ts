/** Live job states, over the page's one socket. The server repeats the present state on each connection. */

import ReconnectingWebSocket from "partysocket/ws";
import type { Job, Recording } from "./types";

export type Progress = Pick<Recording, "id" | "job" | "video_job">;

const watchers = new Set<{ id: string; listener: (progress: Progress) => void }>();
let socket: ReconnectingWebSocket | undefined;

export function isFinished(job: Job): boolean {
  return job.state === "done" || job.state === "failed";
}

/** Calls the listener with the present state, and with each change. Returns the way to stop. */
export function watchProgress(id: string, listener: (progress: Progress) => void): () => void {
  const watcher = { id, listener };
  watchers.add(watcher);
  socket ??= connect();
  if (socket.readyState === WebSocket.OPEN) subscribe();
  return () => watchers.delete(watcher);
}

function subscribe(): void {
  socket?.send(JSON.stringify({ recordings: [...new Set([...watchers].map(({ id }) => id))] }));
}

function connect(): ReconnectingWebSocket {
  const url = `${location.origin.replace(/^http/, "ws")}/ws/progress/`;
  const opened = new ReconnectingWebSocket(url, [], { minReconnectionDelay: 1000 });
  opened.addEventListener("open", subscribe);
  opened.addEventListener("message", ({ data }: MessageEvent<string>) => {
    const progress = JSON.parse(data) as Progress;
    for (const { id, listener } of [...watchers]) if (id === progress.id) listener(progress);
  });
  return opened;
}
