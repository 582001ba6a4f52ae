/** Values as people read them. */

export const NOT_SEEN = "not seen";
/** For what doesn't apply, such as the points of a response that had no cue. */
export const BLANK = "–";

/** As `1:04.25`. */
export function clockTime(time_s: number, decimals = 2): string {
  const rounded_s = Number(time_s.toFixed(decimals));
  const seconds = (rounded_s % 60).toFixed(decimals);
  return `${Math.floor(rounded_s / 60)}:${seconds.padStart(decimals ? decimals + 3 : 2, "0")}`;
}

/** The seconds in a time that was typed as `1:04.25` or `64,25`; null if it is neither. */
export function timeTyped(text: string): number | null {
  const [, minutes = "0", seconds] = /^(?:(\d+):)?(\d+(?:[.,]\d*)?)$/.exec(text.trim()) ?? [];
  return seconds === undefined ? null : 60 * Number(minutes) + Number(seconds.replace(",", "."));
}

/** As `2 Jan, 14:05`. */
export function dateTime(iso: string): string {
  return new Date(iso).toLocaleString("en-GB", {
    day: "numeric",
    month: "short",
    hour: "2-digit",
    minute: "2-digit",
  });
}

/** Not as a percentage, which would be read as the chance of being right. */
export function confidenceFigure(confidence: number): string {
  return confidence.toFixed(2);
}

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

/** With at most two decimals, and no zeros at the end. */
export function amount(value: number): string {
  return String(Number(value.toFixed(2)));
}

const UNITS: Record<string, string> = { s: "s", m: "m", cm: "cm", hz: "Hz", deg: "°", pct: "%" };

/** A measure that is known only by its name, which ends in its unit: `latency_s` gives "Latency" and "0.8 s". */
export function namedAmount(name: string, value: number): [label: string, reading: string] {
  const words = name.split("_");
  const unit = words.at(-2) === "per" ? undefined : UNITS[words.at(-1) ?? ""];
  return [
    capitalised((unit ? words.slice(0, -1) : words).join(" ")),
    `${amount(value)} ${unit ?? ""}`.trim(),
  ];
}

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
