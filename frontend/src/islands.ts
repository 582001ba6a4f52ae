/** Finds the elements marked `data-island`, and loads only the code that they name. */

interface Island {
  mount: (root: HTMLElement) => void | Promise<void>;
}

const ISLANDS: Record<string, () => Promise<Island>> = {};

export function mountIslands(parent: ParentNode): void {
  for (const root of parent.querySelectorAll<HTMLElement>("[data-island]")) {
    void ISLANDS[root.dataset.island ?? ""]?.().then((island) => island.mount(root));
  }
}
