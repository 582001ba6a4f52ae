/** Brings the page's list of recordings up to date, leaving the rest of the page as it is. */

import { mountIslands } from "../islands";

const RETRY_MS = 3000;
let latest = 0;

export async function refreshList(): Promise<void> {
  const mine = ++latest;
  const page = await fetchPage();
  if (mine !== latest) return;
  if (!page) {
    setTimeout(() => void refreshList(), RETRY_MS);
    return;
  }
  const list = page.getElementById("recordings");
  if (list) {
    document.getElementById("recordings")?.replaceWith(list);
    mountIslands(list);
  }
}

async function fetchPage(): Promise<Document | null> {
  try {
    const response = await fetch(location.href, { cache: "no-store" });
    return response.status >= 500
      ? null
      : new DOMParser().parseFromString(await response.text(), "text/html");
  } catch {
    return null;
  }
}
