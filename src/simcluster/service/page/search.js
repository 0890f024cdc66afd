import { $, badge, get, grouping, note, row, score } from "./parts.js";

const ANSWERS = { same: "Already in the catalogue", variant: "In the catalogue in another size, pack or colour" };

function answer(hits) {
  const [same, variant] = ["same", "variant"].map((kind) => hits.find((hit) => hit.relation === kind));
  const hit = same ?? variant;
  $("#answer").className = hit?.relation ?? "";
  $("#answer").textContent = hit ? `${ANSWERS[hit.relation]}: ${hit.title}` : "No exact match in the catalogue.";
}

const asked = () => ({ q: $("#query").value.trim(), offers: Object.keys(grouping()).length > 0 });

/** One request at a time for each method, so that fast typing builds no queue. */
function searcher(card) {
  const [method, list] = [card.dataset.method, card.querySelector("ol")];
  let waiting = false;
  return async function update() {
    if (waiting) return;
    const { q, offers } = asked();
    waiting = true;
    const { hits } = await (q ? get("search", { q, method, offers }) : Promise.resolve({ hits: [] })).finally(() => {
      waiting = false;
    });
    const marked = (hit) => (method === "hybrid" && hit.relation in ANSWERS ? badge(hit.relation) : "");
    list.replaceChildren(...hits.map((hit) => row(hit, marked(hit), score(hit.score))));
    if (!hits.length) list.append(note(q ? "Nothing found" : "Hits appear as you type"));
    if (method === "hybrid") q ? answer(hits) : $("#answer").replaceChildren();
    if (q !== asked().q || offers !== asked().offers) await update();
  };
}

const searchers = [...document.querySelectorAll("[data-method]")].map(searcher);
const searchAll = () => Promise.all(searchers.map((update) => update()));
$("#query").oninput = searchAll;

export function show() {
  $("#grouping-title").textContent = "Search";
  $("#query").focus();
  return searchAll();
}
