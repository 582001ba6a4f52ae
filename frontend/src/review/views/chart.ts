/** The score summary: a bar for each segment, over the same stretch of time as the timeline. */

import Plotly, { type Data, type Layout } from "plotly.js-basic-dist-min";
import type { Recording, Segment } from "../../api/types";
import { amount, BLANK, NOT_SEEN } from "../../ui/format";
import { OUTCOME_COLOURS, outcomeOf } from "./wording";

/** Must equal `--gutter` in player.css, so that the playhead crosses both at the same moment. */
const GUTTER_PX = 64;
/** With more bars than this, their labels would run into each other. */
const MAX_LABELS = 20;
const INK = "#5b6472";

export class ScoreChart {
  readonly element = Object.assign(document.createElement("div"), { className: "score-chart", role: "img" });
  #segments: Segment[] | null = null;

  show(shown: Recording): void {
    if (shown.segments === this.#segments) return;
    this.#segments = shown.segments;
    // A bar for the whole performance would hide all the others.
    const recording = { ...shown, segments: shown.segments.filter(({ whole }) => !whole) };
    const unit = recording.task.max_points === null ? "Seconds" : "Points";
    const values = recording.segments.map((segment) => valueOf(recording, segment));
    this.element.ariaLabel = `${unit} for each segment: ${labelsOf(recording, values).join(", ")}`;
    void Plotly.react(this.element, [bars(recording, values)], layout(recording, unit, values), {
      staticPlot: true,
      responsive: true,
    });
  }
}

/** Points; or, where the task gives none, how long the segment lasted. */
function valueOf({ task }: Recording, segment: Segment): number | null {
  if (task.max_points !== null) return segment.points;
  return segment.observed === null ? null : segment.end_s - segment.start_s;
}

/** Plotly reads text as markup, so it is given only numbers and fixed words. */
function labelsOf({ segments }: Recording, values: (number | null)[]): string[] {
  return values.map((value, index) => {
    if (value !== null) return amount(value);
    return segments[index]?.observed === null ? NOT_SEEN : BLANK;
  });
}

/** Only for the bars without height, since 0 and no value would look the same. */
function marksOf(values: (number | null)[]): string[] {
  return values.map((value) => (value === null ? BLANK : value === 0 ? "0" : ""));
}

function bars(recording: Recording, values: (number | null)[]): Data {
  const { task, segments } = recording;
  return {
    type: "bar",
    x: segments.map(({ start_s, end_s }) => (start_s + end_s) / 2),
    width: segments.map(({ start_s, end_s }) => (end_s - start_s) * 0.94),
    // Plotly drops the label of a bar that has no height at all.
    y: values.map((value) => value ?? 0),
    text: segments.length > MAX_LABELS ? marksOf(values) : labelsOf(recording, values),
    textposition: "outside",
    constraintext: "none",
    cliponaxis: false,
    marker: { color: segments.map((segment) => OUTCOME_COLOURS[outcomeOf(task, segment)]) },
  };
}

function layout({ task, duration_s }: Recording, unit: string, values: (number | null)[]): Partial<Layout> {
  const top = task.max_points ?? Math.max(1, ...values.map((value) => value ?? 0));
  return {
    margin: { l: GUTTER_PX, r: 0, t: 4, b: 22 },
    font: { family: getComputedStyle(document.body).fontFamily, size: 11, color: INK },
    xaxis: {
      range: [0, duration_s],
      ticksuffix: " s",
      ticks: "outside",
      ticklen: 3,
      tickcolor: "#d5dae1",
      zeroline: false,
    },
    yaxis: {
      title: { text: unit },
      range: [0, top * 1.3],
      dtick: Math.ceil(top / 3),
      gridcolor: "#eceff3",
      zerolinecolor: "#d5dae1",
      ticksuffix: " ",
    },
  };
}
