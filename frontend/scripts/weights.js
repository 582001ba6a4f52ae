// Copies the networks out of their maker's npm packages, which the lock file pins by hash.
import { cpSync, rmSync } from "node:fs";

const target = new URL("../../ml/kinescore_ml/pose/weights/", import.meta.url);
const sources = {
  "pose_detection.tflite": "@mediapipe/pose/pose_solution_packed_assets.data",
  "pose_landmark_full.tflite": "@mediapipe/pose/pose_landmark_full.tflite",
};

rmSync(target, { recursive: true, force: true });
for (const [name, source] of Object.entries(sources)) {
  cpSync(new URL(`../node_modules/${source}`, import.meta.url), new URL(name, target));
}
