import { post } from "../api.js";
import { Failure, useAction, useLoad } from "../loading.js";
import { Heading, Progress, useProgress } from "../progress.js";
import { VerdictBadge, revise, verdictOn } from "../revising.js";
import { info, remembered, shared } from "../state.js";
import { Badge, Button, Title, columnsOf, count, groupLink, html, number } from "../ui.js";
import { useEffect, useLayoutEffect, useState } from "../vendor/hooks.js";
import { Members } from "./members.js";

const RELATIONS = { same: "merged now", variant: "variants, apart now", similar: "apart now" };
const SHOWN_ANSWERS = 6;
// In milliseconds. An answer that comes sooner than the first after a new pair was meant for the last one.
const [TIME_TO_READ, RENEW_HOLD, LOOK_AGAIN] = [350, 60_000, 5_000];

const reviewer = remembered("reviewer", crypto.getRandomValues(new Uint32Array(3)).join("-"));
const skipped = remembered("skipped", []);
const answers = shared([]); // { turn, same, undo }, where a skip has neither `same` nor `undo`

const idsOf = ({ left, right }) => [left.id, right.id];
const isPair = (ids, pair) => Boolean(pair) && idsOf(pair).every((id) => ids.includes(id));
const ask = (hold, signal) => post("review/next", { reviewer: reviewer.get(), skipped: skipped.get(), hold }, signal);

/** The next pair, or else the one that an undo has brought back. */
async function nextTurn(again, signal) {
  const turn = await ask(again && idsOf(again.pair), signal);
  return again && !isPair(idsOf(again.pair), turn.pair) ? { ...turn, pair: again.pair, groups: again.groups } : turn;
}

function Pair({ pair }) {
  const sides = [pair.left, pair.right];
  const { differing, agreeing } = columnsOf(sides);
  const fact = (item, name) => {
    const value = html`<bdi>${item.columns[name] || "–"}</bdi>`;
    return html`<dt>${name}</dt><dd>${differing.includes(name) ? html`<mark>${value}</mark>` : value}</dd>`;
  };
  const side = (item) => html`
    <div class="side" data-id=${item.id}>
      <p dir="auto"><${Title} item=${item} marked /></p>
      <dl><dt>id</dt><dd>${item.id}</dd>${[...differing, ...agreeing].map((name) => fact(item, name))}</dl>
    </div>
  `;
  return html`
    <div class="sides">${sides.map(side)}</div>
    <div class="reason">
      <span>${pair.reason}</span>
      <${Badge} kind=${pair.relation}>${RELATIONS[pair.relation]}<//>
      <span class="muted">score ${pair.score.toFixed(2)}, threshold ${pair.threshold}</span>
    </div>
  `;
}

function NoPair({ turn, askSkipped }) {
  return html`
    <div class="note">
      ${!turn.open && html`<p>No doubtful pairs are left. <a href="#groups">See the groups</a>, or download the cleaned catalogue.</p>`}
      ${turn.with_others > 0 && html`<p>Other people are looking at ${count(turn.with_others, "pair")}.</p>`}
      ${turn.skipped > 0 &&
      html`
        <p>You have skipped ${count(turn.skipped, "pair")}.</p>
        <${Button} onClick=${askSkipped}>Show the skipped pairs<//>
      `}
    </div>
  `;
}

function Affected({ groups }) {
  if (groups.length === 2 ? groups.every(({ size }) => size === 1) : groups[0].size === 2) return null;
  const card = (group) => html`
    <li class="card group" key=${group.group_id}>
      <div class="head"><a href=${groupLink(group.members[0].id)}><b>${count(group.size, "row")}</b></a></div>
      <${Members} group=${group} />
    </li>
  `;
  return html`
    <section id="affected">
      <h2>${groups.length === 2 ? "“Same” ties these two groups together" : "“Different” splits this group"}</h2>
      <ol class="abreast">${groups.map(card)}</ol>
    </section>
  `;
}

function effectOf({ turn: { groups }, same, undo }) {
  if (!undo) return "";
  if (!undo.withdraw.length) return "already decided so";
  if (groups.length === 1) return same ? "stay merged" : `split a group of ${number(groups[0].size)}`;
  return same ? "now merged" : "stay apart";
}

function Answers({ given }) {
  const row = (answer) => html`
    <li class="row verdict">
      ${answer.undo ? html`<${VerdictBadge} same=${answer.same} />` : html`<${Badge} kind="muted">skipped<//>`}
      <span class="pair">
        ${[answer.turn.pair.left, answer.turn.pair.right].map((item) => html`<span class="title"><${Title} item=${item} /></span>`)}
      </span>
      <small class="effect">${effectOf(answer)}</small>
    </li>
  `;
  return html`
    <section class="card" id="history">
      <h2>Your latest answers <a class="small" href="#verdicts">All verdicts</a></h2>
      <ol>${given.slice(-SHOWN_ANSWERS).reverse().map(row)}</ol>
    </section>
  `;
}

/** Press the button whose shortcut is typed. On a layout without Latin letters, the key's place counts. */
function pressButton(event) {
  const modified = event.ctrlKey || event.metaKey || event.altKey || event.repeat;
  if (modified || document.querySelector("dialog[open]")) return;
  const letter = /^[a-z]$/i.test(event.key) ? event.key.toUpperCase() : event.code.match(/^Key([A-Z])$/)?.[1];
  if (letter) document.querySelector(`[aria-keyshortcuts=${letter}]`)?.click();
}

export function Review() {
  const [progress, action, given] = [useProgress(), useAction(), answers.use()];
  const [round, setRound] = useState({ number: 0 }); // with `again`, a turn to repeat, or a `message`
  const load = useLoad((signal) => nextTurn(round.again, signal), [round.number]);
  const [readKey, setReadKey] = useState();
  const [turn, shown] = [load.data, load.latest];
  const moveOn = (more) => setRound((last) => ({ number: last.number + 1, ...more }));

  useLayoutEffect(() => {
    addEventListener("keydown", pressButton);
    return () => removeEventListener("keydown", pressButton);
  }, []);
  useEffect(() => {
    if (!turn) return;
    const reading = setTimeout(() => setReadKey(load.key), TIME_TO_READ);
    // If a renewal fails, the worst outcome is that two people see one pair.
    const renew = () => ask(idsOf(turn.pair)).catch(() => {});
    const waiting = turn.pair ? setInterval(renew, RENEW_HOLD) : turn.with_others && setInterval(moveOn, LOOK_AGAIN);
    return () => [reading, waiting].forEach((timer) => clearTimeout(timer));
  }, [turn]);

  const judge = (same) => () =>
    action.run(async () => {
      try {
        const undo = await revise({ give: [verdictOn(turn.pair.left, turn.pair.right, same)] });
        if (undo) answers.set([...answers.get(), { turn, same, undo }]);
        moveOn();
      } catch (error) {
        if (error.status !== 409) throw error;
        moveOn({ message: error.message });
      }
    });

  const skip = () =>
    action.run(async () => {
      skipped.set([...skipped.get(), idsOf(turn.pair)]);
      answers.set([...given, { turn }]);
      moveOn();
    });

  const undo = () =>
    action.run(async () => {
      const last = given.at(-1);
      try {
        if (last.undo && !(await revise(last.undo))) return;
        skipped.set(skipped.get().filter((ids) => !isPair(ids, last.turn.pair)));
        moveOn({ again: last.turn });
      } catch (error) {
        if (error.status !== 409) throw error;
        moveOn({ message: error.message });
      }
      answers.set(given.slice(0, -1));
    });

  function askSkipped() {
    skipped.set([]);
    moveOn();
  }

  const waiting = !turn?.pair || readKey !== load.key || action.busy;
  const button = (key, text, onClick, off, kind = "") => html`
    <${Button} class=${kind} aria-keyshortcuts=${key} off=${off} onClick=${onClick}>${text} <kbd aria-hidden="true">${key}</kbd><//>
  `;
  const decided = progress.latest ? progress.latest.same + progress.latest.different : 0;
  return html`
    <${Heading}>Review <small id="left">${shown && `${count(shown.open, "doubtful pair")} left`}</small><//>
    <${Progress} of=${progress} />
    ${round.message && html`<p class="notice warning" role="alert">${round.message}</p>`}
    <div>
      <section class="card" id="pair" aria-busy=${load.busy} aria-live="polite">
        <progress aria-label="Decided" value=${shown ? decided : 0} max=${decided + (shown?.open ?? 0) || 1}></progress>
        <${Failure} of=${load} />
        ${!shown && !load.error && html`<p class="note busy">Looking for doubtful pairs…</p>`}
        ${shown && (shown.pair ? html`<${Pair} pair=${shown.pair} />` : html`<${NoPair} turn=${shown} askSkipped=${askSkipped} />`)}
      </section>
      <div class="answers">
        <${Failure} of=${action} />
        ${button("S", "Same", judge(true), waiting || info.get().read_only, "same")}
        ${button("D", "Different", judge(false), waiting || info.get().read_only, "different")}
        ${button("N", "Skip", skip, waiting)}
        ${button("U", "Undo", undo, !given.length || action.busy)}
      </div>
    </div>
    ${shown?.pair && html`<${Affected} groups=${shown.groups} />`}
    ${given.length > 0 && html`<${Answers} given=${given} />`}
  `;
}
