import { get, pathOf } from "../api.js";
import { Loaded, TYPING_PAUSE, useLoad } from "../loading.js";
import { address, info } from "../state.js";
import { Badge, Filter, ItemRow, Note, Score, groupLink, html } from "../ui.js";
import { useEffect } from "../vendor/hooks.js";

const METHODS = [
  ["hybrid", "Best match", "words, meaning, sizes and codes"],
  ["glove", "GloVe", "nearest in meaning"],
  ["tfidf", "TF-IDF", "shared words only"],
];

/** If the text is an item's own title, the verdicts on that item say which other hits are the same. */
async function withVerdicts(q, hits, signal) {
  const own = hits.find((hit) => hit.title.trim().toLowerCase() === q.toLowerCase());
  if (!own) return hits;
  const duplicates = await get(pathOf("duplicates", own.id), {}, signal);
  const same = new Set([own, ...duplicates.hits].map((hit) => hit.id));
  return hits.map((hit) => ({ ...hit, relation: same.has(hit.id) ? "same" : hit.relation.replace("same", "similar") }));
}

function useHits(q, method) {
  async function load(signal) {
    if (!q) return [];
    const { hits } = await get("search", { q, method, offers: info.get().grouping.offers }, signal);
    return method === "hybrid" ? withVerdicts(q, hits, signal) : hits;
  }
  return useLoad(load, [q], q ? TYPING_PAUSE : 0);
}

function Answer({ hits }) {
  const [same, variant] = ["same", "variant"].map((relation) => hits.find((hit) => hit.relation === relation));
  const link = (hit) => html`<a href=${groupLink(hit.id)}><bdi>${hit.title}</bdi></a>`;
  if (same) return html`<span class="same">Already in the catalogue: ${link(same)}</span>`;
  return html`
    ${variant
      ? html`<span class="variant">In the catalogue as a variant${variant.reason && ` (${variant.reason})`}: ${link(variant)}</span>`
      : html`<span>No exact match in the catalogue.</span>`}
    ${hits[0]?.read_as && html` <span class="muted">Read as “<bdi>${hits[0].read_as}</bdi>”</span>`}
  `;
}

export function Search() {
  const q = (address.use().q ?? "").trim();
  const loads = METHODS.map(([method]) => useHits(q, method));
  useEffect(() => document.getElementById("query").focus(), []);
  const row = (method) => (hit) => html`
    <${ItemRow} key=${hit.id} item=${hit}>
      ${method === "hybrid" && hit.relation !== "similar" && html`<${Badge} kind=${hit.relation} />`}
      <${Score} value=${hit.score} />
    <//>
  `;
  return html`
    <${Filter} id="query" label="Search" placeholder="Does the catalogue have it? Type a title, id or code" />
    <p id="answer" aria-live="polite">${q && loads[0].data && html`<${Answer} hits=${loads[0].data} />`}</p>
    <div class="methods">
      ${METHODS.map(
        ([method, name, meaning], place) => html`
          <section class="card" data-method=${method}>
            <h2>${name} <small>${meaning}</small></h2>
            <${Loaded} of=${loads[place]}>
              ${(hits) =>
                hits.length
                  ? html`<ol>${hits.map(row(method))}</ol>`
                  : html`<${Note}>${q && loads[place].data ? "Nothing found" : "Hits appear as you type"}<//>`}
            <//>
          </section>
        `,
      )}
    </div>
  `;
}
