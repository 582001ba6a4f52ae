/** Sends a video. It goes by XMLHttpRequest, since `fetch` doesn't tell how much has been sent. */

import { csrfToken, failureOf } from "./client";
import type { Recording } from "./types";

interface Upload {
  task: string;
  cues: string;
  video: File;
}

export async function uploadRecording(
  sessionId: string,
  upload: Upload,
  onProgress: (share: number) => void,
): Promise<Recording> {
  const form = new FormData();
  form.set("task", upload.task);
  form.set("cues", upload.cues);
  form.set("video", upload.video);

  const request = new XMLHttpRequest();
  request.open("POST", `/api/sessions/${sessionId}/recordings/`);
  request.setRequestHeader("X-CSRFToken", csrfToken());
  request.responseType = "json";
  request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
  await new Promise((resolve) => {
    request.onloadend = resolve;
    request.send(form);
  });
  if (request.status !== 201) throw await failureOf(request.status, request.response);
  return request.response as Recording;
}
