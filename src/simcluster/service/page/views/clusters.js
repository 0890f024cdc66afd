import { write } from "../api.js";
import { Failure, Pages, TYPING_PAUSE, useAction, usePages } from "../loading.js";
import { address, go, info, linkTo } from "../state.js";
import { Button, Dialog, Filter, ItemRow, Score, count, html, number } from "../ui.js";
import { useState } from "../vendor/hooks.js";

const UNCLUSTERED = { cluster: -1, label: "No cluster", examples: ["Rows without text, or without a known word"] };

function NewClustering({ close, done }) {
  const [clustering, { read_only }] = [useAction(), info.get()];
  async function cluster(form) {
    const k = Number(form.get("k")) || null;
    if (!read_only) await write("POST", "clusters", { k });
    go({ k: read_only ? k : null, cluster: null });
    done();
  }
  return html`
    <${Dialog} title="Cluster anew" onClose=${close} onSubmit=${(form) => clustering.run(() => cluster(form))}>
      <label>Number of clusters <input name="k" type="number" min="1" max="1000" placeholder="auto" /></label>
      <p class="muted">
        ${read_only
          ? "The service is read-only, so these clusters are not saved."
          : "This replaces the index's saved clusters, for everyone and for the assign command."}
      </p>
      <${Failure} of=${clustering} />
      <div class="buttons">
        <span class="muted busy" role="status">${clustering.busy && "Clustering…"}</span>
        <${Button} onClick=${close}>Cancel<//>
        <${Button} type="submit" class="primary" off=${clustering.busy}>Cluster<//>
      </div>
    <//>
  `;
}

function ClusterRow({ cluster: { cluster, label, size, matches, examples }, largest, current }) {
  return html`
    <li>
      <a class="cluster" href=${linkTo({ ...address.get(), cluster })} aria-current=${cluster === current}>
        <bdi>${label}</bdi>
        <span class="score">${number(matches)}${matches < size && ` of ${number(size)}`}</span>
        <small>${examples.join(" · ")}</small>
        <span class="bar" style=${{ width: `${Math.min((100 * matches) / largest, 100)}%` }}></span>
      </a>
    </li>
  `;
}

function Members({ cluster, q, k }) {
  const members = usePages(`clusters/${cluster}`, { q, k }, TYPING_PAUSE);
  const draw = (item) => html`<${ItemRow} key=${item.id} item=${item}><${Score} value=${item.score} /><//>`;
  return html`
    <h2>
      <a class="back" href=${linkTo({ ...address.get(), cluster: null })}>← All clusters</a>
      <bdi>${members.latest?.label}</bdi>
      ${members.latest && html` <small>${count(members.latest.total, "item")}, the most typical first</small>`}
    </h2>
    <${Pages} of=${members} keyOf=${(item) => item.id} draw=${draw} empty="No item here has those words." />
  `;
}

function Browser() {
  const { q, k, cluster } = address.use();
  const clusters = usePages("clusters", { q, k }, TYPING_PAUSE);
  const { results: [first] = [], unclustered = 0, total } = clusters.latest ?? {};
  const current = cluster === undefined ? (first?.cluster ?? (unclustered ? -1 : undefined)) : Number(cluster);
  const draw = (each) => html`<${ClusterRow} key=${each.cluster} cluster=${each} largest=${first?.matches} current=${current} />`;
  return html`
    <div class="browser ${cluster === undefined ? "" : "opened"}">
      <section class="card" id="clusters">
        <h2>${total === undefined ? "Clusters" : count(total, "cluster")} <small>${q ? "the most hits" : "the largest"} first</small></h2>
        ${unclustered > 0 && html`<ol>${draw({ ...UNCLUSTERED, size: unclustered, matches: unclustered })}</ol>`}
        <${Pages} of=${clusters} keyOf=${(each) => each.cluster} draw=${draw} waiting="Clustering…" empty="No cluster holds those words." />
      </section>
      <section class="card" id="members" key=${current}>
        ${current !== undefined && html`<${Members} cluster=${current} q=${q} k=${k} />`}
      </section>
    </div>
  `;
}

export function Clusters() {
  const [[asking, setAsking], [made, setMade]] = [useState(false), useState(0)];
  function done() {
    setAsking(false);
    setMade(made + 1);
  }
  return html`
    <div class="toolbar">
      <h1>Clusters</h1>
      <${Filter} label="Filter by words or id" resets=${{ cluster: null }} />
      <${Button} onClick=${() => setAsking(true)}>Cluster anew…<//>
    </div>
    <${Browser} key=${made} />
    ${asking && html`<${NewClustering} close=${() => setAsking(false)} done=${done} />`}
  `;
}
