import { $, badge, count, element, fill, grouping, note, request, row, score } from "./parts.js";

function draw({ members, size }) {
  const rows = members.map((item, place) => row(item, place ? score(item.score) : badge("same", "kept")));
  if (size > members.length) rows.push(note(`and ${count(size - members.length, "more item")}`));
  return element("li", { className: "card" }, element("ol", {}, ...rows));
}

export async function show() {
  const summary = element("small");
  $("#grouping-title").replaceChildren("Duplicates ", summary);
  const page = await fill($("#groups"), "groups", grouping(), draw, "Looking for duplicates…");
  if (!page) return;
  summary.textContent = `${count(page.total, "group")}, with your verdicts applied`;
  if (!page.total) $("#groups").append(note("No duplicates found."));
}

$("#download").onclick = async ({ target: button }) => {
  button.disabled = true;
  try {
    const href = URL.createObjectURL(await (await request("cleaned.csv", grouping())).blob());
    element("a", { href, download: "cleaned.csv" }).click();
    URL.revokeObjectURL(href);
  } finally {
    button.disabled = false;
  }
};
