/** The skeleton, on a canvas that lies over the video and has its shape. */

import { type Pose, type Side, SIDE_COLOURS } from "../playback/pose";

/** The canvas's height, whatever the video's, so that lines are equally thick on every recording. */
const HEIGHT_PX = 720;
const OUTLINE = "#0f172a";
const LABELS: Record<string, string> = { left_elbow: "L", right_elbow: "R", left_knee: "L", right_knee: "R" };

export class Overlay {
  readonly canvas = Object.assign(document.createElement("canvas"), {
    className: "overlay",
    ariaHidden: "true",
  });

  draw(pose: Pose, frame: number): void {
    const scale = HEIGHT_PX / pose.index.height;
    const width_px = Math.round(pose.index.width * scale);
    if (this.canvas.width !== width_px || this.canvas.height !== HEIGHT_PX) {
      Object.assign(this.canvas, { width: width_px, height: HEIGHT_PX });
    }
    const context = this.canvas.getContext("2d");
    if (!context) return;
    context.clearRect(0, 0, width_px, HEIGHT_PX);

    const points = new Map(
      pose.joints.flatMap((joint) => {
        const point = pose.image_xy(frame, joint);
        return point ? [[joint, { x: point[0] * scale, y: point[1] * scale }] as const] : [];
      }),
    );
    for (const { from, to, side } of pose.bones) {
      const [start, end] = [points.get(from), points.get(to)];
      if (start && end) drawBone(context, start, end, side);
    }
    for (const [{ name, side }, point] of points) drawJoint(context, point, side, LABELS[name]);
  }
}

interface Point {
  x: number;
  y: number;
}

function drawBone(context: CanvasRenderingContext2D, start: Point, end: Point, side: Side): void {
  context.beginPath();
  context.moveTo(start.x, start.y);
  context.lineTo(end.x, end.y);
  context.lineCap = "round";
  context.strokeStyle = OUTLINE;
  context.lineWidth = 7;
  context.stroke();
  context.strokeStyle = SIDE_COLOURS[side];
  context.lineWidth = 4;
  context.stroke();
}

/** Left joints are round and right ones square, so that the sides differ by more than colour. */
function drawJoint(context: CanvasRenderingContext2D, { x, y }: Point, side: Side, label?: string): void {
  const radius = label ? 13 : 5.5;
  context.beginPath();
  if (side === "right") context.rect(x - radius, y - radius, 2 * radius, 2 * radius);
  else context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fillStyle = SIDE_COLOURS[side];
  context.strokeStyle = OUTLINE;
  context.lineWidth = 1.5;
  context.fill();
  context.stroke();
  if (!label) return;
  context.font = "bold 20px sans-serif";
  context.textAlign = "center";
  context.textBaseline = "middle";
  context.fillStyle = OUTLINE;
  context.fillText(label, x, y + 1);
}
