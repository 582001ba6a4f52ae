/** The island for a form that shares its page with others: sending one of those doesn't empty it. */

import { setting } from "../islands";
import { TabStorage } from "../ui/unsaved";

type Entries = Record<string, string | boolean>;

export function mount(root: HTMLElement): void {
  const storage = new TabStorage<Entries>(setting(root, "user"), `form:${root.getAttribute("action")}`);
  const inputs = [...root.querySelectorAll<HTMLInputElement>("input:not([type=hidden])")];

  // It is read only once, so that a name doesn't linger in the browser.
  const kept = storage.take() ?? {};
  for (const input of inputs) {
    const entry = kept[input.id];
    if (typeof entry === "boolean") input.checked = entry;
    else if (entry !== undefined) input.value = entry;
  }
  if (Object.keys(kept).length > 0) root.closest("details")?.setAttribute("open", "");

  document.addEventListener("submit", ({ target }) => {
    if (target !== root && target instanceof Element && target.closest("main"))
      storage.write(Object.fromEntries(inputs.flatMap(changedEntry)));
  });
}

function changedEntry(input: HTMLInputElement): [string, string | boolean][] {
  if (input.checked !== input.defaultChecked) return [[input.id, input.checked]];
  return input.type === "text" && input.value !== input.defaultValue ? [[input.id, input.value]] : [];
}
