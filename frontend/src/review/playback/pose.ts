/** A recording's pose: where each joint is, in each frame. */

import { getBytes, getPoseIndex } from "../../api/client";
import type { PoseIndex } from "../../api/types";

export type Side = "left" | "right" | "middle";

export interface Joint {
  name: string;
  side: Side;
  index: number;
  /** Fingers are drawn finely, or they would hide the hand. */
  ofHand: boolean;
}

export interface Bone {
  from: Joint;
  to: Joint;
  side: Side;
}

/** Orange and blue stay apart with every common kind of colour blindness. */
export const SIDE_COLOURS: Record<Side, string> = { left: "#ff9f1c", right: "#38bdf8", middle: "#f1f5f9" };

/** For each joint in each frame: image x and y, metres x, y and z, and confidence. */
const STRIDE = 6;

export class Pose {
  readonly bones: Bone[];
  /** Those that a bone ends at; the rest would only clutter the face and the hands. */
  readonly joints: Joint[];

  constructor(
    readonly index: PoseIndex,
    private readonly values: Float32Array,
  ) {
    const all = index.joints.map((name, index): Joint => ({
      name,
      index,
      side: sideOf(name),
      ofHand: name.includes("_hand_"),
    }));
    const hasFingers = all.some(({ ofHand }) => ofHand);
    this.bones = index.bones.flatMap((ends) => {
      const [from, to] = ends.map((end) => all[end]);
      // The body's one knuckle would lie on top of the fingers.
      if (hasFingers && to && /^(left|right)_index$/.test(to.name)) return [];
      return from && to ? [{ from, to, side: from.side === to.side ? from.side : "middle" }] : [];
    });
    this.joints = [...new Set(this.bones.flatMap(({ from, to }) => [from, to]))];
  }

  static async load(url: string): Promise<Pose> {
    const index = await getPoseIndex(url);
    return new Pose(index, new Float32Array(await getBytes(index.frames_url)));
  }

  /** In displayed pixels; null in a gap. */
  image_xy(frame: number, joint: Joint): [number, number] | null {
    return this.#read(frame, joint, 0, 2) as [number, number] | null;
  }

  /** X to the picture's right, Y up from the floor, Z towards the camera; null in a gap. */
  xyz_m(frame: number, joint: Joint): [number, number, number] | null {
    return this.#read(frame, joint, 2, 3) as [number, number, number] | null;
  }

  #read(frame: number, joint: Joint, offset: number, length: number): number[] | null {
    const start = (frame * this.index.joints.length + joint.index) * STRIDE + offset;
    const point = [...this.values.subarray(start, start + length)];
    return point.every(Number.isFinite) ? point : null;
  }
}

function sideOf(name: string): Side {
  return (["left", "right"] as const).find((side) => name.split("_").includes(side)) ?? "middle";
}
