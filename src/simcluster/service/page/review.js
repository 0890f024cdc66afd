import { $, badge, count, element, get, grouping, request } from "./parts.js";

const RELATIONS = { same: "would be merged", variant: "variants, kept apart", similar: "would be kept apart" };
const SHOWN_VERDICTS = 6;

const history = []; // { pair, same }, where `same` is undefined for a skipped pair
const summary = element("small");
let queue = [];
let remaining = 0;
let skipped = 0;
let info;
let working = Promise.resolve();

function side({ id, pieces, columns }) {
  const words = pieces.map(([text, differs]) => (differs ? element("mark", {}, text) : text));
  const facts = Object.entries(columns).filter(
    ([name, value]) => value && name !== info.id_column && !info.text_columns.includes(name),
  );
  const listed = [["id", id], ...facts].flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]);
  return element("div", { className: "side" }, element("p", { dir: "auto" }, ...words), element("dl", {}, ...listed));
}

function verdictRow({ pair, same }) {
  const verdict = same === undefined ? badge("muted", "skipped") : badge(same ? "same" : "different");
  const titles = [pair.left, pair.right].map(({ title }) => element("bdi", { className: "title" }, title));
  return element("li", { className: "row" }, verdict, ...titles);
}

function draw(looking = false) {
  const [pair] = queue;
  summary.textContent = remaining ? `${count(remaining, "doubtful pair")}, the least certain first` : "";
  $("#same").disabled = $("#different").disabled = !pair || info.read_only;
  $("#skip").disabled = !pair;
  $("#undo").disabled = $("#history-card").hidden = !history.length;
  $("#history").replaceChildren(...history.slice(-SHOWN_VERDICTS).reverse().map(verdictRow));
  if (!pair) {
    const note = looking
      ? element("p", { className: "note busy" }, "Looking for doubtful pairs…")
      : element("p", { className: "note" }, "No doubtful pairs are left.");
    return $("#pair").replaceChildren(note);
  }
  const scored = element("span", { className: "muted" }, `score ${pair.score.toFixed(3)}, threshold ${pair.threshold}`);
  const reason = element("span", { className: "title" }, pair.reason);
  $("#pair").replaceChildren(
    element("div", { className: "sides" }, side(pair.left), side(pair.right)),
    element("div", { className: "row" }, reason, badge(pair.relation, RELATIONS[pair.relation]), scored),
  );
}

async function refill() {
  if (!queue.length) {
    draw(true);
    const page = await get("review", { ...grouping(), offset: skipped });
    [queue, remaining] = [page.results, page.total - skipped];
  }
  draw();
}

const idsOf = (pair) => ({ left_id: pair.left.id, right_id: pair.right.id });

async function judge(pair, same) {
  if (pair !== queue[0]) return; // a verdict is only ever for the pair that was on screen
  if (same === undefined) skipped += 1;
  else await request("decisions", {}, "POST", { ...idsOf(pair), same });
  history.push({ pair: queue.shift(), same });
  remaining -= 1;
  await refill();
}

async function undo() {
  if (!history.length) return;
  const { pair, same } = history.at(-1);
  if (same === undefined) skipped = Math.max(skipped - 1, 0);
  else await request("decisions", idsOf(pair), "DELETE");
  queue.unshift(history.pop().pair);
  remaining += 1;
  draw();
}

/** Actions run one after another, and one that fails does not stop the next. */
function inTurn(action) {
  const done = working.then(action);
  working = done.catch(() => {});
  return done.then();
}

for (const [button, same] of [["#same", true], ["#different", false], ["#skip", undefined]]) {
  $(button).onclick = () => inTurn(judge.bind(null, queue[0], same));
}
$("#undo").onclick = () => inTurn(undo);

addEventListener("keydown", (event) => {
  const modified = event.ctrlKey || event.metaKey || event.altKey || event.repeat;
  if (modified || $("#review-view").hidden || event.target.matches("input, select")) return;
  const button = { s: "#same", d: "#different", n: "#skip", u: "#undo" }[event.key.toLowerCase()];
  if (button) $(button).click();
});

export function show(served) {
  info = served;
  document.activeElement.blur(); // so that the keys give verdicts, and choose no option
  $("#grouping-title").replaceChildren("Review ", summary);
  return inTurn(() => {
    [queue, remaining, skipped] = [[], 0, 0];
    return refill();
  });
}
