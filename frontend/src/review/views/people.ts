/** Who was followed and who else is there, in a view with more than one person. */

import { html, nothing, type TemplateResult } from "lit-html";
import type { Person, View } from "../../api/types";
import { clockTime } from "../../ui/format";
import type { Workstation } from "../workstation";
import { doubtPrompt } from "./wording";

/** Somebody who misses less than this at each end counts as there throughout. */
const BRIEF_S = 1;

export function peopleBar({ store: { recording }, corrections }: Workstation, view: View): unknown {
  if (view.people.length < 2) return nothing;
  const followed = view.people.filter((person) => person.followed).map(({ number }) => number);
  const label = recording.views.length > 1 ? `Child in the ${view.angle} view` : "Child";
  const follow = (people: number[]) => () => corrections.follow(view, people);

  const choice = (person: Person) => html`
    <div class="btn-group btn-group-sm">
      <button
        class="btn ${person.followed ? "btn-primary" : ""}"
        aria-pressed=${person.followed}
        title="Follow only this person"
        ?disabled=${!recording.can_rate}
        @click=${follow([person.number])}
      >
        ${person.followed ? html`<span class="me-1" aria-hidden="true">✓</span>` : nothing} Person
        ${person.number} ${stay(view, person)}
      </button>
      ${person.followed || !recording.can_rate ? nothing : alsoButton(person, follow([...followed, person.number]))}
    </div>
  `;
  const confirm = recording.can_rate ? follow(followed) : null;
  return html`
    <div class="player-bar" role="group" aria-label=${label}>
      <b>${label}</b> ${view.people.map(choice)}
      ${view.doubt ? doubtPrompt("Is this the child?", confirm, view.doubt) : nothing}
    </div>
  `;
}

function alsoButton({ number }: Person, action: () => void): TemplateResult {
  const label = `Person ${number} is the child too`;
  return html`<button class="btn" aria-label=${label} title=${label} @click=${action}>+</button>`;
}

function stay({ duration_s }: View, { first_s, last_s }: Person): unknown {
  if (first_s < BRIEF_S && last_s > duration_s - BRIEF_S) return nothing;
  return html`<span class="fw-normal tabular ms-1">(${clockTime(first_s, 0)}–${clockTime(last_s, 0)})</span>`;
}
