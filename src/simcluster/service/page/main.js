import * as clusters from "./clusters.js";
import * as groups from "./groups.js";
import { $, count, get } from "./parts.js";
import * as review from "./review.js";
import * as search from "./search.js";

const views = { search, clusters, review, groups };

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  Object.assign($("#problem"), { textContent: event.reason.message, hidden: false });
});
for (const action of ["click", "keydown"]) addEventListener(action, () => ($("#problem").hidden = true), true);

let info;

function show() {
  const current = Object.keys(views).find((name) => location.hash === `#${name}`) ?? "search";
  for (const name in views) {
    $(`#${name}-view`).hidden = name !== current;
    $(`nav a[href="#${name}"]`).ariaCurrent = name === current;
  }
  $("#grouping").hidden = current === "clusters";
  $("#download").hidden = current === "search";
  return views[current].show(info);
}

async function start() {
  info = await get("info");
  document.title = `${info.name} · simcluster`;
  $("#about").textContent = `${info.name} · ${count(info.items, "item")}${info.read_only ? " · read-only" : ""}`;
  const shops = info.columns.filter((name) => name !== info.id_column && !info.text_columns.includes(name));
  $("#kind").append(
    new Option("one catalogue", "{}"),
    new Option("offers from many shops", '{"offers": true}'),
    ...shops.map((source) => new Option(`offers, with the shop in “${source}”`, JSON.stringify({ source }))),
  );
  // Offers must not turn back into one catalogue on a reload, or the download would hold other groups.
  const kept = [...$("#kind").options].find(({ value }) => value === localStorage.getItem(`kind ${info.name}`));
  if (kept) kept.selected = true;
  $("#kind").onchange = () => {
    localStorage.setItem(`kind ${info.name}`, $("#kind").value);
    return show();
  };
  addEventListener("hashchange", show);
  return show();
}

start();
