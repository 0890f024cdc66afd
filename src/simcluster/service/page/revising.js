// Giving and withdrawing verdicts, and the way out when they contradict earlier ones.

import { write } from "./api.js";
import { shared } from "./state.js";
import { Badge, Button, Dialog, Title, html } from "./ui.js";

const contradiction = shared(null);

/** A verdict on two items, with the titles that the person sees. */
export const verdictOn = (left, right, same) => ({
  left_id: left.id,
  right_id: right.id,
  left_title: left.title,
  right_title: right.title,
  same,
});

export const sidesOf = (verdict) =>
  ["left", "right"].map((side) => ({
    id: verdict[`${side}_id`],
    title: verdict[`${side}_title`],
    titleNow: verdict[`${side}_title_now`],
  }));

export const VerdictBadge = ({ same }) => html`<${Badge} kind=${same ? "same" : "different"} />`;

/** Returns the revision that undoes this one, or nothing if the person lets the earlier verdicts stand. */
export async function revise({ give = [], withdraw = [] }) {
  try {
    return (await write("PATCH", "decisions", { give, withdraw })).undo;
  } catch (error) {
    if (!error.refusal?.blocking) throw error;
    const overruled = await new Promise((answer) => contradiction.set({ ...error.refusal, answer }));
    return overruled && revise({ give, withdraw: [...withdraw, ...overruled] });
  }
}

export function Contradiction() {
  const asked = contradiction.use();
  if (!asked) return null;
  const verdicts = [...asked.blocking, ...asked.involved];
  function answer(overruled) {
    contradiction.set(null);
    asked.answer(overruled);
  }
  const submit = (form) => answer(form.getAll("overruled").map((place) => verdicts[place]));
  return html`
    <${Dialog} wide title="That contradicts earlier verdicts" onClose=${() => answer(null)} onSubmit=${submit}>
      <p class="muted">They cannot all be right, and someone else may have given them. Tick those that are wrong.</p>
      <ol class="card scrolls">
        ${verdicts.map(
          (verdict, place) => html`
            <li>
              <label class="row verdict">
                <input type="checkbox" name="overruled" value=${place} defaultChecked=${place < asked.blocking.length} />
                <${VerdictBadge} same=${verdict.same} />
                <span class="pair">
                  ${sidesOf(verdict).map((item) => html`<span class="title"><${Title} item=${item} /><small>id ${item.id}</small></span>`)}
                </span>
              </label>
            </li>
          `,
        )}
      </ol>
      <div class="buttons">
        <${Button} autofocus onClick=${() => answer(null)}>Keep the earlier ones<//>
        <button class="primary">Take back the ticked ones and save mine</button>
      </div>
    <//>
  `;
}
