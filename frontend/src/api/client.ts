/** The calls that the islands make. Each gives the answer, or throws an `ApiFailure`. */

import createClient from "openapi-fetch";
import { ApiFailure } from "./failure";
import type { paths } from "./schema";
import type { Cue, Hearing, PoseIndex, Rating, Recording, Schemas, Take, Task } from "./types";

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
  // A missing sign-in and a missing right both answer 403.
  return (status === 403 ? await connectionFailure() : null) ?? ApiFailure.refused(status, body);
}

/** What would stop any call now. Anyone who is signed in may list the tasks. */
export async function connectionFailure(): Promise<ApiFailure | null> {
  const probe = await api.GET("/api/tasks/").catch(() => null);
  if (!probe) return ApiFailure.unreachable();
  return probe.response.status === 403 ? ApiFailure.signedOut() : null;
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

export function getTasks(studyId: string): Promise<Task[]> {
  return answer(api.GET("/api/studies/{id}/tasks/", byId(studyId)));
}

/** Whose form says which words are cues. */
export type FormOwner = { study: string } | { recording: string };

export async function readCueFile(name: string, owner: FormOwner, file: File): Promise<Cue[]> {
  const form = new FormData();
  form.set("file", file);
  for (const [field, id] of Object.entries(owner)) form.set(field, id);
  const options = { params: { path: { name } }, body: { file: file.name }, bodySerializer: () => form };
  return (await answer(api.POST("/api/tasks/{name}/cues/", options))).cues;
}

export async function checkUpload(sessionId: string, body: Schemas["UploadCheckRequest"]): Promise<void> {
  await answer(api.POST("/api/sessions/{id}/recordings/check/", { ...byId(sessionId), body }));
}

export function getRecording(id: string): Promise<Recording> {
  return answer(api.GET("/api/recordings/{id}/", byId(id)));
}

export function retryRecording(id: string): Promise<Recording> {
  return answer(api.POST("/api/recordings/{id}/retry/", saving(id)));
}

export function acceptPrediction(id: string): Promise<Recording> {
  return answer(api.POST("/api/predictions/{id}/accept/", saving(id)));
}

export function rateSegment(id: string, body: Rating): Promise<Recording> {
  return answer(api.POST("/api/segments/{id}/ratings/", { ...saving(id), body }));
}

export function setPeople(viewId: string, body: Schemas["PeopleRequest"]): Promise<Recording> {
  return answer(api.PUT("/api/views/{id}/people/", { ...saving(viewId), body }));
}

export function setMirrored(viewId: string, body: Schemas["MirroredRequest"]): Promise<Recording> {
  return answer(api.PUT("/api/views/{id}/mirrored/", { ...saving(viewId), body }));
}

export function setOffset(viewId: string, body: Schemas["OffsetRequest"]): Promise<Recording> {
  return answer(api.PUT("/api/views/{id}/offset/", { ...saving(viewId), body }));
}

export function setCues(id: string, body: Schemas["CuesRequest"]): Promise<Recording> {
  return answer(api.PUT("/api/recordings/{id}/cues/", { ...saving(id), body }));
}

export function useHeardCues(id: string, body: Schemas["CorrectionRequest"]): Promise<Recording> {
  return answer(api.PUT("/api/recordings/{id}/cues/heard/", { ...saving(id), body }));
}

export function setTask(id: string, body: Schemas["TaskChangeRequest"]): Promise<Recording> {
  return answer(api.PUT("/api/recordings/{id}/task/", { ...saving(id), body }));
}

export async function checkSideVideo(id: string, body: Schemas["SideCheckRequest"]): Promise<void> {
  await answer(api.POST("/api/recordings/{id}/side/check/", { ...saving(id), body }));
}

export async function checkTake(sessionId: string, body: Schemas["TakeCheckRequest"]): Promise<void> {
  await answer(api.POST("/api/sessions/{id}/takes/check/", { ...byId(sessionId), body }));
}

export function getTake(id: string): Promise<Take> {
  return answer(api.GET("/api/takes/{id}/", saving(id)));
}

export function addPart(takeId: string, body: Schemas["TakePartRequest"]): Promise<Take> {
  return answer(api.POST("/api/takes/{id}/parts/", { ...saving(takeId), body }));
}

export function changePart(id: string, body: Schemas["TakePartRequest"]): Promise<Take> {
  return answer(api.PUT("/api/parts/{id}/", { ...saving(id), body }));
}

export function removePart(id: string): Promise<Take> {
  return answer(api.DELETE("/api/parts/{id}/", saving(id)));
}

export function confirmTake(id: string): Promise<Take> {
  return answer(api.POST("/api/takes/{id}/confirm/", saving(id)));
}

export function retryTake(id: string): Promise<Take> {
  return answer(api.POST("/api/takes/{id}/retry/", saving(id)));
}

export function getPoseIndex(url: string): Promise<PoseIndex> {
  return follow(url, (response) => response.json() as Promise<PoseIndex>);
}

export function getHearing(url: string): Promise<Hearing> {
  return follow(url, (response) => response.json() as Promise<Hearing>);
}

export function getBytes(url: string): Promise<ArrayBuffer> {
  return follow(url, (response) => response.arrayBuffer());
}
