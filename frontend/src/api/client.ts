/** The calls that the islands make. Each gives the answer, or throws an `ApiFailure`. */

import createClient from "openapi-fetch";
import { ApiFailure } from "./failure";
import type { paths } from "./schema";
import type { Cue, PoseIndex, Rating, Recording, Task } from "./types";

const api = createClient<paths>();
api.use({ onRequest: ({ request }) => request.headers.set("X-CSRFToken", csrfToken()) });

/** A line that drops without a word would otherwise hold up every later rating. */
const SAVE_TIMEOUT_MS = 15_000;

/** Read for each call, because signing in again in another tab changes it. */
export function csrfToken(): string {
  return /(?:^|; )csrftoken=([^;]*)/.exec(document.cookie)?.[1] ?? "";
}

export async function failureOf(status: number, body: unknown): Promise<ApiFailure> {
  if (status === 0) return ApiFailure.unreachable();
  if (status >= 500) return new ApiFailure("unreachable", `The server ran into a problem (${status}).`);
  if (status === 403) {
    // A missing sign-in and a missing right both answer 403, but anyone signed in may list the tasks.
    const probe = await api.GET("/api/tasks/").catch(() => null);
    if (!probe) return ApiFailure.unreachable();
    if (probe.response.status === 403) return ApiFailure.signedOut();
  }
  return ApiFailure.refused(status, body);
}

async function answer<T>(call: Promise<{ data?: T; error?: unknown; response: Response }>): Promise<T> {
  const { data, error, response } = await call.catch(() => Promise.reject(ApiFailure.unreachable()));
  if (!response.ok) throw await failureOf(response.status, error);
  return data as T;
}

/** Follows an address that the API gave. */
function follow<T>(url: string, read: (response: Response) => Promise<T>): Promise<T> {
  return answer(
    fetch(url).then(async (response) => ({ response, data: response.ok ? await read(response) : undefined })),
  );
}

const byId = (id: string) => ({ params: { path: { id } } });
const saving = (id: string) => ({ ...byId(id), signal: AbortSignal.timeout(SAVE_TIMEOUT_MS) });

export function getTasks(): Promise<Task[]> {
  return answer(api.GET("/api/tasks/"));
}

export async function readCueFile(name: string, file: File): Promise<Cue[]> {
  const form = new FormData();
  form.set("file", file);
  const options = { params: { path: { name } }, body: { file: file.name }, bodySerializer: () => form };
  return (await answer(api.POST("/api/tasks/{name}/cues/", options))).cues;
}

export async function checkUpload(
  sessionId: string,
  body: { task: string; cues: string; size_bytes: number },
): Promise<void> {
  await answer(api.POST("/api/sessions/{id}/recordings/check/", { ...byId(sessionId), body }));
}

export function getRecording(id: string): Promise<Recording> {
  return answer(api.GET("/api/recordings/{id}/", byId(id)));
}

export function retryRecording(id: string): Promise<Recording> {
  return answer(api.POST("/api/recordings/{id}/retry/", saving(id)));
}

export function acceptRecording(id: string): Promise<Recording> {
  return answer(api.POST("/api/recordings/{id}/accept/", saving(id)));
}

export function rateSegment(id: string, body: Rating): Promise<Recording> {
  return answer(api.POST("/api/segments/{id}/ratings/", { ...saving(id), body }));
}

export function getPoseIndex(url: string): Promise<PoseIndex> {
  return follow(url, (response) => response.json() as Promise<PoseIndex>);
}

export function getPoseFrames(url: string): Promise<ArrayBuffer> {
  return follow(url, (response) => response.arrayBuffer());
}
