const LISTED = 200;
const SHOWN_CHARACTERS = 300;
const { titles, clusters, dots, names, sampled, longest } = dataOf("searchable");
const folded = titles.map(fold);
const list = document.getElementById("matches");
const cards = document.querySelectorAll("[data-cluster]");

function listed(at) {
  const [item, title, cluster] = ["li", "bdi", "span"].map((tag) => document.createElement(tag));
  title.textContent = titles[at].length > SHOWN_CHARACTERS ? `${titles[at].slice(0, SHOWN_CHARACTERS)}…` : titles[at];
  cluster.textContent = names.at(clusters[at]);
  item.append(title, cluster);
  return item;
}

function show() {
  const typed = search.value.trim();
  const wanted = /^#-?\d+$/.test(typed) ? Number(typed.slice(1)) : null;
  const matches = matcher();
  const hits = [...titles.keys()].filter((at) => (wanted === null ? matches(folded[at]) : clusters[at] === wanted));
  const asked = fold(typed).trim();
  const exactness = (at) => (titles[at] === typed) + (folded[at].trim() === asked);
  hits.sort((one, other) => exactness(other) - exactness(one));
  const holding = new Set(hits.map((at) => clusters[at]));

  list.replaceChildren(...hits.slice(0, LISTED).map(listed));
  list.hidden = !typed || !hits.length;
  const counted = `${hits.length.toLocaleString("en")} title${hits.length === 1 ? "" : "s"}`;
  const limits = [
    sampled && " in a sample",
    longest && `, each searched in its first ${longest.toLocaleString("en")} characters`,
    hits.length > LISTED && `, the first ${LISTED} listed`,
  ];
  found.textContent = typed ? counted + limits.filter(Boolean).join("") : "";
  for (const card of cards) card.hidden = Boolean(typed) && !holding.has(Number(card.dataset.cluster));
  const lit = new Set(hits);
  views.map.signal("found", typed ? dots.map((at) => lit.has(at)) : null).runAsync();
}

search.addEventListener("input", show);
for (const card of cards) {
  card.querySelector("button").addEventListener("click", () => {
    search.value = `#${card.dataset.cluster}`;
    show();
    window.scrollTo(0, 0);
  });
}
