/** Short names for the API's types. `npm run types` writes schema.d.ts from the server's OpenAPI document. */

import type { components } from "./schema";

export type Schemas = components["schemas"];

export type Cue = Schemas["Cue"];
export type Hearing = Schemas["Hearing"];
export type Job = Schemas["Job"];
export type Measure = Schemas["Measure"];
export type Part = Schemas["TakePart"];
export type Person = Schemas["Person"];
export type PoseIndex = Schemas["Pose"];
export type Rating = Schemas["RatingRequest"];
export type Recording = Schemas["Recording"];
export type Segment = Schemas["Segment"];
export type Take = Schemas["Take"];
export type Task = Schemas["Task"];
export type Timing = Schemas["Timing"];
export type View = Schemas["View"];
