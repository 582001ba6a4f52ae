/** Sends videos. They go by XMLHttpRequest, since `fetch` doesn't tell how much has been sent. */

import { csrfToken, failureOf } from "./client";
import type { Recording, Take } from "./types";

type OnProgress = (share: number) => void;

export function uploadRecording(
  sessionId: string,
  form: FormData,
  onProgress: OnProgress,
): Promise<Recording> {
  return upload(`/api/sessions/${sessionId}/recordings/`, form, onProgress);
}

export function uploadSideVideo(
  recordingId: string,
  form: FormData,
  onProgress: OnProgress,
): Promise<Recording> {
  return upload(`/api/recordings/${recordingId}/side/`, form, onProgress);
}

export function uploadTake(sessionId: string, form: FormData, onProgress: OnProgress): Promise<Take> {
  return upload(`/api/sessions/${sessionId}/takes/`, form, onProgress);
}

/** The file that was chosen in a field. A field that was left empty gives a file with no name. */
export function chosenFile(form: FormData, field: string): File | undefined {
  const file = form.get(field);
  return file instanceof File && file.name ? file : undefined;
}

async function upload<T>(url: string, form: FormData, onProgress: OnProgress): Promise<T> {
  const request = new XMLHttpRequest();
  request.open("POST", url);
  request.setRequestHeader("X-CSRFToken", csrfToken());
  request.responseType = "json";
  request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
  await new Promise((resolve) => {
    request.onloadend = resolve;
    request.send(form);
  });
  if (request.status !== 201) throw await failureOf(request.status, request.response);
  return request.response as T;
}
