// One group, and all that a person can do to it.

import { get, pathOf, write } from "../api.js";
import { Failure, Pages, TYPING_PAUSE, useAction, useLoad, usePages } from "../loading.js";
import { revise, verdictOn } from "../revising.js";
import { info, linkTo } from "../state.js";
import { Badge, Button, Dialog, Score, Title, count, groupLink, html, number } from "../ui.js";
import { useEffect, useRef, useState } from "../vendor/hooks.js";
import { Members } from "./members.js";

const MOST_MEMBERS = 10_000; // that the service lists, or takes verdicts on at once
const JUDGED_MEMBERS = 1_000; // in a larger group, the others follow their scores

const membersOf = async (item) => (await get(pathOf("groups", item.id), { members: JUDGED_MEMBERS })).members;

function JoinDialog({ kept, join, close }) {
  const [q, setQ] = useState("");
  const others = usePages("groups", { near: kept.id, q, singles: true, members: 5, limit: 10 }, TYPING_PAUSE);
  const draw = (other) => html`
    <li class="card group" key=${other.group_id}>
      <div class="head">
        <b>${count(other.size, "row")}</b>
        <${Button} class="primary" onClick=${() => join(other)}>Join with ${other.size > 1 ? "these" : "this"}<//>
      </div>
      <${Members} group=${other} />
    </li>
  `;
  return html`
    <${Dialog} wide title="Which other group is the same product?" onClose=${close}>
      <p><${Title} item=${kept} /></p>
      <input type="search" dir="auto" maxlength="1000" aria-label="Find the other group" value=${q}
        placeholder="Not listed? Type words or an id" onInput=${({ target }) => setQ(target.value)} />
      <div class="scrolls tall">
        <${Pages} of=${others} class="stack" keyOf=${(other) => other.group_id} draw=${draw} empty="No other group was found." />
      </div>
      <div class="buttons"><${Button} onClick=${close}>Cancel<//></div>
    <//>
  `;
}

/** `moved` and `absorbed` tell the list what a change did. `current` is a row to point out. */
export function Group({ group: first, current, moved, absorbed }) {
  const [changes, setChanges] = useState([]); // { text, undo, anchor, joined }, the latest last
  const [[most, setMost], [version, setVersion]] = [useState(0), useState(0)];
  const [joining, setJoining] = useState(false);
  const [action, undoButton, card] = [useAction(), useRef(), useRef()];
  const latest = changes.at(-1);
  // The card follows one row, because a group's id changes when its earliest row leaves.
  const anchor = latest?.anchor ?? current ?? first.members[0].id;
  const load = useLoad(
    async (signal) => (most || version ? get(pathOf("groups", anchor), { members: most || undefined }, signal) : first),
    [anchor, most, version],
  );
  const group = load.latest ?? first;
  const { members, size } = group;
  const [kept, { read_only }] = [members[0], info.get()];
  const off = action.busy || Boolean((most || version) && !load.data);
  useEffect(() => {
    if (version) (undoButton.current ?? card.current).focus({ preventScroll: true });
  }, [version]);

  function record(next) {
    setChanges(next);
    setVersion(version + 1);
  }

  /** `work` makes a change and returns it, or nothing if the person has thought better of it. */
  const change = (work) =>
    action.run(async () => {
      const made = await work().catch((error) => {
        if (error.status === 409) record(changes); // shows the rows as they are now
        throw error;
      });
      if (!made) return;
      record([...changes, { anchor, ...made }]);
      moved?.(made.joined ? 2 : 1);
      if (made.joined) absorbed?.(made.joined, true);
    });

  async function judge(text, give, more = {}) {
    const undo = await revise({ give });
    return undo && { text, undo: () => revise(undo), ...more };
  }

  const sameAsKept = (rows) => rows.filter(({ id }) => id !== kept.id).map((row) => verdictOn(kept, row, true));
  const confirm = () => change(() => judge("Confirmed as one product.", sameAsKept(members)));

  const takeOut = (item) =>
    change(async () => {
      const others = (members.length < size ? await membersOf(item) : members).filter(({ id }) => id !== item.id);
      const text = html`Took out <a href=${groupLink(item.id)}><${Title} item=${item} /></a>.`;
      return judge(text, others.map((other) => verdictOn(item, other, false)), { anchor: others[0]?.id ?? anchor });
    });

  function join(other) {
    setJoining(false);
    return change(async () => {
      const whole = (each) => (each.members.length < each.size ? membersOf(each.members[0]) : each.members);
      const rows = (await Promise.all([group, other].map(whole))).flat();
      return judge(`Joined with ${count(other.size, "row")}.`, sameAsKept(rows), { joined: other.group_id });
    });
  }

  const choose = ({ id, title }) => write("PUT", pathOf("kept", id), { title });
  const keep = (item) =>
    change(async () => {
      await choose(item);
      async function undo() {
        await write("DELETE", pathOf("kept", item.id));
        if (group.chosen) await choose(kept);
        return true;
      }
      return { text: html`Keeping <${Title} item=${item} />.`, undo };
    });

  const undo = () =>
    action.run(async () => {
      if (!(await latest.undo())) return;
      record(changes.slice(0, -1));
      if (latest.joined) absorbed?.(latest.joined, false);
    });

  const unchoose = () =>
    change(async () => {
      await write("DELETE", pathOf("kept", kept.id));
      return { text: "The choice of the row is taken back.", undo: () => choose(kept).then(() => true) };
    });

  const beside = (item, place) => html`
    <span class="actions">
      ${place ? html`<${Score} value=${item.score} />` : html`<${Badge} kind="kept">${group.chosen ? "chosen" : "kept"}<//>`}
      ${!read_only &&
      html`
        ${place > 0 && html`<${Button} class="quiet" off=${off} onClick=${() => keep(item)}>Keep this<//>`}
        ${!place && group.chosen && html`<${Button} class="quiet" off=${off} onClick=${unchoose}>Unchoose<//>`}
        ${!place && !group.chosen && html`<span class="gap"></span>`}
        <${Button} class="quiet different" off=${off} onClick=${() => takeOut(item)}>Take out<//>
      `}
    </span>
  `;
  const hasHidden = members.length < Math.min(size, MOST_MEMBERS);
  return html`
    <li class="card group" ref=${card} tabindex="-1">
      <div class="head">
        <a href=${groupLink(kept.id)}><b>${size > 1 ? count(size, "row") : "No duplicates"}</b></a>
        ${group.confirmed && html`<${Badge} kind="same">confirmed<//>`}
        ${size > 1 && !group.confirmed && html`<span class="muted">lowest score ${group.lowest_score.toFixed(2)}</span>`}
        ${group.verdicts > 0 && html`<a class="small" href=${linkTo({ view: "verdicts", group: kept.id })}>${count(group.verdicts, "verdict")}</a>`}
        <span class="buttons">
          ${!read_only && html`<${Button} off=${off} onClick=${() => setJoining(true)}>Join…<//>`}
          ${(hasHidden || (!read_only && size > 1 && !group.confirmed)) &&
          html`
            <${Button} class=${hasHidden ? "" : "same"} off=${off} onClick=${hasHidden ? () => setMost(MOST_MEMBERS) : confirm}>
              ${hasHidden ? `Show ${size > MOST_MEMBERS ? number(MOST_MEMBERS) : `all ${number(size)}`}` : "Confirm"}
            <//>
          `}
        </span>
      </div>
      <${Members} group=${group} beside=${size > 1 ? beside : undefined} current=${current} />
      <div class="outcome">
        <${Failure} of=${action} />
        <${Failure} of=${load} />
        ${latest &&
        html`
          <p class="notice" role="status">
            <span>${latest.text}</span>
            <button type="button" ref=${undoButton} onClick=${(event) => event.detail > 1 || undo()}>Undo</button>
          </p>
        `}
      </div>
      ${joining && html`<${JoinDialog} kept=${kept} join=${join} close=${() => setJoining(false)} />`}
    </li>
  `;
}
