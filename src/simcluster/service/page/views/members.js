// The rows of a group, with their columns.

import { Button, Title, columnsOf, count, html } from "../ui.js";
import { useState } from "../vendor/hooks.js";

const SHOWN_COLUMNS = 4;

const Cells = ({ item, names }) =>
  names.map((name) => html`<span class="cell"><small>${name}</small> <bdi title=${item.columns[name]}>${item.columns[name] || "–"}</bdi></span>`);

/** `beside(item, place)` draws what stands at the end of a row. A column in which all rows agree is shown once. */
export function Members({ group: { members, size }, beside, current }) {
  const [all, setAll] = useState(false);
  const { differing, agreeing } = columnsOf(members);
  const shown = (names) => (all ? names : names.slice(0, SHOWN_COLUMNS));
  const hidden = [differing, agreeing].reduce((sum, names) => sum + Math.max(names.length - SHOWN_COLUMNS, 0), 0);
  const hasFooter = agreeing.length > 0 || hidden > 0 || size > members.length;
  return html`
    <ol class="members ${all ? "all" : ""}">
      ${members.map(
        (item, place) => html`
          <li class="row" key=${item.id} data-id=${item.id} aria-current=${item.id === current}>
            <span class="title"><${Title} item=${item} marked=${place > 0 || size === 2} /><small>id ${item.id}</small></span>
            <span class="cells"><${Cells} item=${item} names=${shown(differing)} /></span>
            ${beside?.(item, place)}
          </li>
        `,
      )}
    </ol>
    ${hasFooter &&
    html`
      <div class="agreeing">
        ${size > members.length && html`<b>and ${count(size - members.length, "more row")}</b>`}
        <${Cells} item=${members[0]} names=${shown(agreeing)} />
        ${hidden > 0 && html`<${Button} class="quiet" onClick=${() => setAll(!all)}>${all ? "Fewer columns" : count(hidden, "more column")}<//>`}
      </div>
    `}
  `;
}
