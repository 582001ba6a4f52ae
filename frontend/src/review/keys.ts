/** The keyboard. */

import type { Workstation } from "./workstation";

export function bindKeys(root: HTMLElement, { clock, selection }: Workstation): void {
  const actions: Record<string, () => void> = {
    " ": () => clock.toggle(),
    ArrowLeft: () => clock.step(-1),
    ArrowRight: () => clock.step(1),
    p: () => selection.move(-1),
    n: () => selection.move(1),
  };

  addEventListener("keydown", (event) => {
    const action = actions[event.key];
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

function belongsToControl({ key, target }: KeyboardEvent): boolean {
  if (!(target instanceof Element)) return false;
  return target.matches(
    key === " " ? "button, input, summary, textarea" : "input:not([type=checkbox]), textarea",
  );
}
