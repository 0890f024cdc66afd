// How far the cleaning has come, the way of grouping, and the downloads. Groups and Review both show them.

import { get, getFile, write } from "./api.js";
import { Failure, useAction, useLoad } from "./loading.js";
import { info, linkTo, writes } from "./state.js";
import { Button, Dialog, count, html, number } from "./ui.js";
import { useEffect, useState } from "./vendor/hooks.js";

const [WHILE_LEARNING, WHILE_SETTLED] = [1_500, 20_000]; // milliseconds between two looks

export function useProgress() {
  const load = useLoad((signal) => get("progress", {}, signal), [writes.use()]);
  useEffect(() => {
    if (load.busy) return;
    const grouping = load.data?.grouping; // someone else may have changed it
    if (grouping && JSON.stringify(grouping) !== JSON.stringify(info.get().grouping)) info.set({ ...info.get(), grouping });
    const timer = setTimeout(load.retry, load.data?.settled === false ? WHILE_LEARNING : WHILE_SETTLED);
    return () => clearTimeout(timer);
  }, [load.key, load.busy]);
  return load;
}

const Figure = ({ name, children }) => html`<div><dd>${children}</dd><dt>${name}</dt></div>`;

export function Progress({ of: load }) {
  const now = load.latest;
  const known = (value) => (value === null || value === undefined ? "…" : number(value));
  const verdicts = now && now.same + now.different;
  return html`
    <section class="card progress" aria-label="Progress">
      <dl>
        <${Figure} name="rows kept of ${known(now?.rows)}">${known(now?.kept_rows)}<//>
        <${Figure} name=${verdicts === 1 ? "verdict" : "verdicts"}>${known(verdicts)}<//>
        <${Figure} name="merges made / undone by them">${known(now?.merges_made)} / ${known(now?.merges_undone)}<//>
        <${Figure} name="wrong merges / misses left, estimated">${known(now?.wrong_merges)} / ${known(now?.misses)}<//>
      </dl>
      <span class="muted ${now?.settled ? "" : "busy"}" role="status">
        ${load.error ? "These figures could not be loaded" : !now ? "Counting…" : now.settled ? "Up to date" : "Learning from the changes…"}
        ${load.error && html` <${Button} class="quiet" onClick=${load.retry}>Load them<//>`}
      </span>
    </section>
    ${now?.stale > 0 &&
    html`
      <p class="notice">
        <span>Not applied, because an item has changed or is gone: ${count(now.stale, "verdict")}.</span>
        <a href=${linkTo({ view: "verdicts", state: "stale" })}>See which</a>
      </p>
    `}
  `;
}

function GroupingDialog({ close }) {
  const { grouping, columns, id_column, text_columns } = info.get();
  const [[offers, setOffers], saving] = [useState(grouping.offers), useAction()];
  async function save(form) {
    const chosen = { offers, source: form.get("source") || null };
    await write("PUT", "grouping", chosen);
    close();
    info.set({ ...info.get(), grouping: chosen });
  }
  const shops = columns.filter((name) => name !== id_column && !text_columns.includes(name));
  const kind = (value, name, meaning) => html`
    <label class="option">
      <input type="radio" name="kind" checked=${offers === value} onChange=${() => setOffers(value)} />
      <span>${name}<small>${meaning}</small></span>
    </label>
  `;
  return html`
    <${Dialog} title="What are the rows?" onClose=${close} onSubmit=${(form) => saving.run(() => save(form))}>
      ${kind(false, "One catalogue", "Titles are worded alike, so a small difference means another product.")}
      ${kind(true, "Offers from many shops", "Each shop has its own wording for the same product.")}
      <label>
        The shop is in the column
        <select name="source" disabled=${!offers}>
          <option value="">(none)</option>
          ${shops.map((name) => html`<option value=${name} defaultSelected=${name === grouping.source}>${name}</option>`)}
        </select>
      </label>
      <p class="muted">The index keeps this choice, so it holds for everyone.</p>
      <${Failure} of=${saving} />
      <div class="buttons">
        <${Button} onClick=${close}>Cancel<//>
        <button class="primary">Save</button>
      </div>
    <//>
  `;
}

function DownloadDialog({ close }) {
  const fetching = useAction();
  async function download(name, form) {
    const file = `${name}.${form.get("format")}`;
    const href = URL.createObjectURL(await getFile(file, { original_columns: !form.has("ours") }));
    const stem = info.get().name.replace(/\.simidx$/, "");
    Object.assign(document.createElement("a"), { href, download: `${stem}-${file}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
  const start = (name) => ({ currentTarget: { form } }) => fetching.run(() => download(name, new FormData(form)));
  const file = (name, text, meaning) => html`
    <div class="file">
      <span class="muted">${meaning}</span>
      <${Button} class=${name === "cleaned" ? "primary" : ""} off=${fetching.busy} onClick=${start(name)}>${text}<//>
    </div>
  `;
  return html`
    <${Dialog} title="Download" onClose=${close}>
      <div class="inline">
        <label class="option"><input type="radio" name="format" value="csv" defaultChecked /> CSV</label>
        <label class="option"><input type="radio" name="format" value="xlsx" /> Excel (xlsx)</label>
      </div>
      <label class="option"><input type="checkbox" name="ours" /> Add each group's id, size and score</label>
      ${file("cleaned", "Cleaned catalogue", "One row for each product, with every verdict applied.")}
      ${file("dropped", "Map of dropped ids", "Each dropped id, with the id that is kept in its place.")}
      <${Failure} of=${fetching} />
      <div class="buttons">
        <span class="muted busy" role="status">${fetching.busy && "Taking in the latest changes…"}</span>
        <${Button} onClick=${close}>Close<//>
      </div>
    <//>
  `;
}

/** A view's heading, with the way of grouping and the downloads beside it. */
export function Heading({ children }) {
  const [[Open, setOpen], { grouping, read_only }] = [useState(null), info.use()];
  const way = !grouping.offers ? "one catalogue" : grouping.source ? `offers, by “${grouping.source}”` : "offers from many shops";
  return html`
    <div class="toolbar">
      <h1>${children}</h1>
      <${Button} off=${read_only} onClick=${() => setOpen(() => GroupingDialog)}><span class="muted">Rows:</span> ${way}<//>
      <${Button} class="primary" onClick=${() => setOpen(() => DownloadDialog)}>Download<//>
      ${Open && html`<${Open} close=${() => setOpen(null)} />`}
    </div>
  `;
}
