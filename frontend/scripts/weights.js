// Copies the networks out of their maker's npm packages, which the lock file pins by hash.
import { mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";

const read = (path) => readFileSync(new URL(`../node_modules/@mediapipe/${path}`, import.meta.url));

// A package's `.data` file is several files end to end. Only its loader says where each one lies.
function unpack(assets, name) {
  const [, manifest] = /loadPackage\((\{.*\})\)/.exec(read(`${assets}_loader.js`).toString());
  const { start, end } = JSON.parse(manifest).files.find(({ filename }) => filename.endsWith(`/${name}`));
  return read(`${assets}.data`).subarray(start, end);
}

const networks = {
  "pose_detection.tflite": unpack("pose/pose_solution_packed_assets", "pose_detection.tflite"),
  "pose_landmark_full.tflite": read("pose/pose_landmark_full.tflite"),
  "palm_detection_full.tflite": unpack("hands/hands_solution_packed_assets", "palm_detection_full.tflite"),
  "hand_landmark_full.tflite": read("hands/hand_landmark_full.tflite"),
};

const target = new URL("../../ml/kinescore_ml/pose/weights/", import.meta.url);
mkdirSync(target, { recursive: true });
for (const stale of readdirSync(target).filter((name) => !(name in networks))) {
  rmSync(new URL(stale, target), { recursive: true });
}
for (const [name, bytes] of Object.entries(networks)) {
  writeFileSync(new URL(name, target), bytes);
}
