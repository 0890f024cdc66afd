import { get } from "../api.js";
import { Failure, Pages, TYPING_PAUSE, useAction, usePages } from "../loading.js";
import { VerdictBadge, revise, sidesOf, verdictOn } from "../revising.js";
import { address, info, linkTo } from "../state.js";
import { Badge, Button, Choice, Filter, Title, count, groupLink, html, number } from "../ui.js";
import { useState } from "../vendor/hooks.js";

const STATES = { all: "all", same: "same", different: "different", stale: "stale (not applied)" };
const MOST_AT_ONCE = 1_000; // the largest page

const asSeen = (verdict) => verdictOn(...sidesOf(verdict), verdict.same);
const keyOf = (verdict) => JSON.stringify([verdict.left_id, verdict.right_id]);

function Side({ item, stale }) {
  const gone = item.titleNow === null;
  return html`
    <span class="title">
      ${gone ? html`<${Title} item=${item} />` : html`<a href=${groupLink(item.id)}><${Title} item=${item} /></a>`}
      <small>id ${item.id}</small>
      ${gone && html`<small class="variant">has been deleted</small>`}
      ${stale && !gone && item.titleNow !== item.title && html`<small class="variant">is now “<bdi>${item.titleNow}</bdi>”</small>`}
    </span>
  `;
}

function Verdict({ verdict, moved }) {
  const [[undo, setUndo], action] = [useState(null), useAction()];
  async function toggle() {
    const next = await revise(undo ?? { withdraw: [asSeen(verdict)] });
    if (next) setUndo(undo ? null : next);
    moved();
  }
  const final = undo && !undo.give.length; // a stale verdict cannot be given again
  return html`
    <li class=${undo ? "withdrawn" : ""}>
      <div class="row verdict">
        <span class="badges">
          <${VerdictBadge} same=${verdict.same} />
          ${verdict.stale && html`<${Badge} kind="variant">stale<//>`}
        </span>
        <span class="pair">${sidesOf(verdict).map((item) => html`<${Side} item=${item} stale=${verdict.stale} />`)}</span>
        ${!info.get().read_only &&
        html`
          <${Button} class="quiet" off=${action.busy || final} onClick=${() => action.run(toggle)}>
            ${final ? "Taken back" : undo ? "Put back" : "Take back"}
          <//>
        `}
      </div>
      <${Failure} of=${action} />
    </li>
  `;
}

export function Verdicts() {
  const { q, group, state: asked } = address.use();
  const state = Object.hasOwn(STATES, asked) ? asked : "all";
  const query = { q, group, state, sort: "newest" };
  const [verdicts, action] = [usePages("decisions", query, TYPING_PAUSE), useAction()];
  const [taken, setTaken] = useState(null); // what "Take back all" did last: { total, undo }
  const total = verdicts.data?.total;

  async function takeBackAll() {
    const { results } = await get("decisions", { ...query, limit: MOST_AT_ONCE });
    setTaken({ total: results.length, undo: await revise({ withdraw: results.map(asSeen) }) });
    verdicts.retry();
  }
  async function putBack() {
    if (await revise(taken.undo)) setTaken(null);
    verdicts.retry();
  }
  const filtered = Boolean(q?.trim() || group || state !== "all");
  const draw = (verdict, moved) => html`<${Verdict} key=${keyOf(verdict)} verdict=${verdict} moved=${moved} />`;
  return html`
    <div class="toolbar"><h1>Verdicts <small>${total > 0 && `${number(total)}, the newest first`}</small></h1></div>
    <div class="toolbar">
      <${Filter} label="Find a verdict by words or id" />
      <${Choice} label="Show" name="state" value=${state} options=${STATES} />
      ${filtered && total > 1 && total <= MOST_AT_ONCE && !info.get().read_only &&
      html`<${Button} off=${action.busy} onClick=${() => action.run(takeBackAll)}>Take back all ${number(total)}<//>`}
    </div>
    ${group &&
    html`
      <p class="notice">
        <span>Only the verdicts on <a href=${groupLink(group)}>the group of id ${group}</a>.</span>
        <a href=${linkTo({ ...address.get(), group: null })}>Show all</a>
      </p>
    `}
    <${Failure} of=${action} />
    ${taken &&
    html`
      <p class="notice" role="status">
        <span>Took back ${count(taken.total, "verdict")}.</span>
        ${taken.undo.give.length > 0 && html`<${Button} off=${action.busy} onClick=${() => action.run(putBack)}>Undo<//>`}
      </p>
    `}
    <section class="card" id="verdicts">
      <${Pages} of=${verdicts} keyOf=${keyOf} draw=${draw}
        empty=${filtered ? "No verdict fits that." : "No verdicts yet. Those that you give in Review and Groups are listed here."} />
    </section>
  `;
}
