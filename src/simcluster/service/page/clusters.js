import { $, count, element, fill, row, score } from "./parts.js";

function open(button, cluster, query) {
  for (const other of $("#clusters").querySelectorAll(".cluster")) other.ariaCurrent = other === button;
  const size = element("small", {}, `${count(cluster.size, "item")}, the most typical first`);
  $("#cluster-name").replaceChildren(cluster.label, " ", size);
  return fill($("#members"), `clusters/${cluster.cluster}`, query, (item) => row(item, score(item.score)), "Loading…");
}

export async function show() {
  const query = $("#k").value ? { k: $("#k").value } : {};
  let largest;
  function draw(cluster) {
    largest ??= cluster.size;
    const bar = element("span", { className: "bar" });
    bar.style.width = `${(100 * cluster.size) / largest}%`;
    const button = element(
      "button",
      { className: "cluster", onclick: () => open(button, cluster, query) },
      element("bdi", {}, cluster.label),
      element("span", { className: "score" }, cluster.size.toLocaleString("en")),
      element("small", {}, cluster.examples.join(" · ")),
      bar,
    );
    return element("li", {}, button);
  }
  for (const part of ["#cluster-count", "#cluster-name", "#members"]) $(part).replaceChildren();
  const page = await fill($("#clusters"), "clusters", query, draw, "Clustering…");
  if (!page) return;
  $("#cluster-count").textContent = `${page.total.toLocaleString("en")}, the largest first`;
  $("#clusters .cluster")?.click();
}

$("#cluster-form").onsubmit = (event) => {
  event.preventDefault();
  return show();
};
