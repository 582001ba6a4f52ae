/** The skeleton, any ball and the people's numbers, on a canvas that lies over the video and has its shape. */

import type { Person, View } from "../../api/types";
import type { Box } from "../playback/people";
import { type Side, SIDE_COLOURS } from "../playback/pose";
import type { Figures } from "../store";

/** The canvas's height, whatever the video's, so that lines are equally thick on every recording. */
const HEIGHT_PX = 720;
const OUTLINE = "#0f172a";
const FOLLOWED = "#0b62b8";
const BALL = "#d9f99d";
const BALL_PX = 20;
const FINE = 0.7;
const TAG_PX = 48;
const LABELS: Record<string, string> = { left_elbow: "L", right_elbow: "R", left_knee: "L", right_knee: "R" };

export class Overlay {
  readonly canvas = Object.assign(document.createElement("canvas"), {
    className: "overlay",
    ariaHidden: "true",
  });

  /** With no frame, it only clears. */
  draw(view: View, { pose, people }: Figures, frame: number | null): void {
    const scale = HEIGHT_PX / pose.index.height;
    const width_px = Math.round(pose.index.width * scale);
    if (this.canvas.width !== width_px || this.canvas.height !== HEIGHT_PX) {
      Object.assign(this.canvas, { width: width_px, height: HEIGHT_PX });
    }
    const context = this.canvas.getContext("2d");
    if (!context) return;
    context.clearRect(0, 0, width_px, HEIGHT_PX);
    if (frame === null) return;

    for (const person of view.people) {
      const box = people?.box(frame, person.number);
      if (box) drawPerson(context, box, scale, person);
    }
    const points = new Map(
      pose.joints.flatMap((joint) => {
        const point = pose.image_xy(frame, joint);
        return point ? [[joint, { x: point[0] * scale, y: point[1] * scale }] as const] : [];
      }),
    );
    for (const { from, to, side } of pose.bones) {
      const [start, end] = [points.get(from), points.get(to)];
      if (start && end) drawBone(context, start, end, side, from.ofHand ? FINE : 1);
    }
    for (const [{ name, side, ofHand }, point] of points)
      if (!ofHand) drawJoint(context, point, side, LABELS[name]);
    const [x, y] = pose.index.ball_xy?.[frame] ?? [];
    if (x !== undefined && y !== undefined) drawBall(context, { x: x * scale, y: y * scale });
  }
}

interface Point {
  x: number;
  y: number;
}

/** The child has a solid frame and a tick; anybody else has a broken frame. */
function drawPerson(
  context: CanvasRenderingContext2D,
  box: Box,
  scale: number,
  { number, followed }: Person,
): void {
  // The joints stop short of the crown, and of the body's sides.
  const margin = 0.06 * scale * (box.bottom - box.top);
  const [left, top] = [box.left * scale - margin, box.top * scale - 2 * margin];
  const [width, height] = [box.right * scale + margin - left, box.bottom * scale + margin - top];
  context.save();
  context.lineCap = "butt";
  context.setLineDash(followed ? [] : [14, 12]);
  for (const [colour, thickness] of [
    [OUTLINE, 7],
    ["white", 3],
  ] as const) {
    context.strokeStyle = colour;
    context.lineWidth = thickness;
    context.strokeRect(left, top, width, height);
  }
  const text = followed ? `✓ ${number}` : String(number);
  const [x, y] = [Math.max(left - 3, 0), Math.max(top - TAG_PX, 0)];
  context.font = "bold 36px sans-serif";
  context.textAlign = "left";
  context.textBaseline = "middle";
  context.fillStyle = followed ? FOLLOWED : OUTLINE;
  context.fillRect(x, y, context.measureText(text).width + 24, TAG_PX);
  context.fillStyle = "white";
  context.fillText(text, x + 12, y + TAG_PX / 2 + 2);
  context.restore();
}

function drawBone(
  context: CanvasRenderingContext2D,
  start: Point,
  end: Point,
  side: Side,
  weight: number,
): void {
  context.beginPath();
  context.moveTo(start.x, start.y);
  context.lineTo(end.x, end.y);
  context.lineCap = "round";
  strokeOutlined(context, SIDE_COLOURS[side], weight);
}

/** A ring, through which the ball itself can be seen. */
function drawBall(context: CanvasRenderingContext2D, { x, y }: Point): void {
  context.beginPath();
  context.arc(x, y, BALL_PX, 0, 2 * Math.PI);
  strokeOutlined(context, BALL, 1);
}

function strokeOutlined(context: CanvasRenderingContext2D, colour: string, weight: number): void {
  context.strokeStyle = OUTLINE;
  context.lineWidth = 7 * weight;
  context.stroke();
  context.strokeStyle = colour;
  context.lineWidth = 4 * weight;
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
