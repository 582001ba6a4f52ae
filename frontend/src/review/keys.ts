/** The keyboard. */

import { NEXT_KEY, WORD_KEYS } from "./cues";
import type { Workstation } from "./workstation";

export function bindKeys(root: HTMLElement, workstation: Workstation): void {
  const { clock, selection } = workstation;
  const actions: Record<string, () => void> = {
    " ": () => clock.toggle(),
    ArrowLeft: () => clock.step(-1),
    ArrowRight: () => clock.step(1),
    p: () => selection.move(-1),
    n: () => selection.move(1),
  };

  addEventListener("keydown", (event) => {
    const action = actions[event.key] ?? tapOf(workstation, event);
    if (!action || event.altKey || event.ctrlKey || event.metaKey || belongsToControl(event)) return;
    event.preventDefault();
    action();
  });

  // Otherwise the space bar, pressed to play after a click, would repeat that click's rating.
  root.addEventListener("click", ({ detail, target }) => {
    const byPointer = detail > 0;
    if (byPointer && target instanceof Element)
      target.closest<HTMLElement>("button, [type=checkbox]")?.blur();
  });
}

function tapOf({ panel, cueDraft, store }: Workstation, { key, repeat }: KeyboardEvent): (() => void) | null {
  if (panel !== "cues" || repeat) return null;
  const cue =
    key.toLowerCase() === NEXT_KEY ? cueDraft.next : store.recording.task.cues[WORD_KEYS.indexOf(key)];
  return cue ? () => cueDraft.tap(cue) : null;
}

function belongsToControl({ key, target }: KeyboardEvent): boolean {
  if (!(target instanceof Element)) return false;
  return target.matches(
    key === " " ? "button, input, select, summary, textarea" : "input:not([type=checkbox]), select, textarea",
  );
}
