// The one way of loading, paging, failing and retrying.

import { get } from "./api.js";
import { Button, Note, html, number } from "./ui.js";
import { useEffect, useRef, useState } from "./vendor/hooks.js";

export const TYPING_PAUSE = 120; // milliseconds

/**
 * Run `load(signal)`, and again whenever `inputs` change. An outdated request is given up.
 * `data` and `error` always belong to the present inputs. `latest` may belong to earlier ones.
 */
export function useLoad(load, inputs, pause = 0) {
  const [attempt, setAttempt] = useState(0);
  const [outcome, setOutcome] = useState({});
  const key = JSON.stringify([inputs, attempt]);
  useEffect(() => {
    const controller = new AbortController();
    async function run() {
      const next = await load(controller.signal).then((data) => ({ data }), (error) => ({ error }));
      if (!controller.signal.aborted) setOutcome({ key, ...next });
    }
    const timer = setTimeout(run, pause);
    return () => {
      clearTimeout(timer);
      controller.abort();
    };
  }, [key]);
  const { data, error } = outcome.key === key ? outcome : {};
  return { key, data, error, busy: outcome.key !== key, latest: outcome.data, retry: () => setAttempt((last) => last + 1) };
}

/** Run what a person asks for, one thing at a time. */
export function useAction() {
  const [state, setState] = useState({});
  const running = useRef(false);
  async function run(work) {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    setState(await work().then(() => ({}), (error) => ({ error, retry: () => run(work) })));
    running.current = false;
  }
  return { ...state, run };
}

/** The error of a load or an action, if it has one. Trying again cannot help with a 409. */
export const Failure = ({ of: { error, retry } }) =>
  error &&
  html`
    <p class="failure" role="alert">
      <span>${error.message}</span>
      ${error.status !== 409 && html`<${Button} onClick=${retry}>Try again<//>`}
    </p>
  `;

/** What `children(data)` draws. While new data is on its way, the old is dimmed and cannot be used. */
export function Loaded({ of: load, waiting = "Loading…", children }) {
  if (load.error) return html`<${Failure} of=${load} />`;
  if (load.latest === undefined) return html`<p class="note busy" role="status">${waiting}</p>`;
  return html`<div class="loaded" aria-busy=${load.busy} inert=${load.busy}>${children(load.latest)}</div>`;
}

/** The first page of a list route. `Pages` draws it, and loads the others. */
export function usePages(path, query, pause = 0) {
  const load = useLoad(async (signal) => ({ ...(await get(path, query, signal)), path, query, key: load.key }), [path, query], pause);
  return load;
}

function MorePages({ first, keyOf, draw, class: className }) {
  const [list, setList] = useState({ ...first, next: first.results.length, moved: 0 });
  const [more, moves] = [useAction(), useRef(0)];
  async function loadMore() {
    // Rows that were changed here may have moved down the list, and then the unseen ones have moved up.
    const [offset, moved] = [Math.max(list.next - (moves.current - list.moved), 0), moves.current];
    const page = await get(first.path, { ...first.query, offset });
    const known = new Set(list.results.map(keyOf));
    const results = [...list.results, ...page.results.filter((each) => !known.has(keyOf(each)))];
    setList({ total: page.total, results, next: offset + page.results.length, moved });
  }
  return html`
    <ol class=${className}>${list.results.map((each) => draw(each, (rows = 1) => (moves.current += rows)))}</ol>
    ${(list.next < list.total || list.results.length > first.results.length) &&
    html`
      <div class="more">
        <span class="muted" role="status">${number(list.results.length)} of ${number(Math.max(list.total, list.results.length))}</span>
        <${Button} off=${more.busy || list.next >= list.total} onClick=${() => more.run(loadMore)}>Show more<//>
        <${Failure} of=${more} />
      </div>
    `}
  `;
}

/** `draw(result, moved)` draws one result, and calls `moved` if it changes that result's place in the list. */
export const Pages = ({ of: load, waiting, empty, ...list }) => html`
  <${Loaded} of=${load} waiting=${waiting}>
    ${(first) => (first.total ? html`<${MorePages} key=${first.key} first=${first} ...${list} />` : html`<${Note}>${empty}<//>`)}
  <//>
`;
