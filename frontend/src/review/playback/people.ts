/** Where everybody in a view is, in each frame. */

import { getBytes } from "../../api/client";

export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

const STRIDE = 4;

export class People {
  constructor(
    private readonly count: number,
    private readonly values: Float32Array,
  ) {}

  static async load(url: string, count: number): Promise<People> {
    return new People(count, new Float32Array(await getBytes(url)));
  }

  /** Around the joints of the person with this number, in displayed pixels; null while they are out of view. */
  box(frame: number, number: number): Box | null {
    const start = (frame * this.count + number - 1) * STRIDE;
    const [left = NaN, top = NaN, right = NaN, bottom = NaN] = this.values.subarray(start, start + STRIDE);
    return Number.isFinite(left) ? { left, top, right, bottom } : null;
  }
}
