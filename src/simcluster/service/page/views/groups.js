import { get, pathOf } from "../api.js";
import { Loaded, Pages, TYPING_PAUSE, useLoad, usePages } from "../loading.js";
import { Heading, Progress, useProgress } from "../progress.js";
import { address } from "../state.js";
import { Button, Choice, Filter, count, html } from "../ui.js";
import { useState } from "../vendor/hooks.js";
import { Group } from "./group.js";

const ORDERS = { doubt: "most doubtful first", size: "largest first", oldest: "oldest first" };

function OneGroup({ id }) {
  const load = useLoad((signal) => get(pathOf("groups", id), {}, signal), []);
  return html`
    <p><a href="#groups">← All groups</a></p>
    <${Loaded} of=${load} waiting="Looking for duplicates…">
      ${(group) => html`<ol class="stack"><${Group} group=${group} current=${id} /></ol>`}
    <//>
  `;
}

/** The list never rearranges itself under the person's hands. It offers to when it is out of date. */
function GroupList({ progress }) {
  const { q = "", sort: asked } = address.use();
  const sort = Object.hasOwn(ORDERS, asked) ? asked : "doubt";
  const groups = usePages("groups", { q, sort, singles: q.trim() !== "", members: 12, limit: 20 }, TYPING_PAUSE);
  const first = groups.latest;
  const [joined, setJoined] = useState({}); // by list and group: whether another card has taken it in
  const nameOf = (id) => `${first.key} ${id}`;
  const absorbed = (id, is) => setJoined((known) => ({ ...known, [nameOf(id)]: is }));
  const draw = (group, moved) =>
    !joined[nameOf(group.group_id)] && html`<${Group} key=${group.group_id} group=${group} moved=${moved} absorbed=${absorbed} />`;
  const outdated = first && progress?.settled && first.version !== progress.version;
  return html`
    <div class="toolbar">
      <${Filter} label="Find a group by words or id" />
      <${Choice} label="Show the" name="sort" value=${sort} options=${ORDERS} />
      <span class="tally muted" role="status">${first && count(first.total, q.trim() ? "result" : "group")}</span>
      ${outdated && html`<${Button} off=${groups.busy} onClick=${groups.retry}>Refresh the list<//>`}
    </div>
    <${Pages} of=${groups} class="stack" keyOf=${(group) => group.group_id} draw=${draw}
      waiting="Looking for duplicates…" empty=${q.trim() ? "No row has those words, or that id." : "No duplicates were found."} />
    ${progress?.notes.length > 0 && html`<ul class="muted remarks">${progress.notes.map((note) => html`<li>${note}</li>`)}</ul>`}
  `;
}

export function Groups() {
  const [{ id }, progress] = [address.use(), useProgress()];
  return html`
    <${Heading}>Groups<//>
    <${Progress} of=${progress} />
    ${id ? html`<${OneGroup} key=${id} id=${id} />` : html`<${GroupList} progress=${progress.latest} />`}
  `;
}
