const dataOf = (id) => JSON.parse(document.getElementById(id).textContent);
const plots = dataOf("plots");
const views = {};
const actions = { export: true, source: false, compiled: false, editor: false };

for (const holder of document.querySelectorAll("[data-plot]")) {
  const name = holder.dataset.plot;
  const options = { actions, renderer: "svg", scaleFactor: 2, downloadFileName: name };
  views[name] = (await vegaEmbed(holder, plots[name], options)).view;
}

const search = document.getElementById("search");
const found = document.getElementById("found");
const fold = (text) =>
  ` ${text}`.normalize("NFKD").replace(/\p{M}/gu, "").replace(/[\p{P}\p{S}\s]+/gu, " ").toLowerCase();

/** A test of whether a folded text holds every word that was typed. "tea" finds "teas" but not "steak". */
function matcher() {
  const words = fold(search.value).split(" ").map((word) => (/^[a-z]/.test(word) ? ` ${word}` : word));
  return (text) => words.every((word) => text.includes(word));
}

const searched = [...document.querySelectorAll("[data-searched]")].map((row) => [row, fold(row.textContent)]);
if (searched.length) {
  search.addEventListener("input", () => {
    const matches = matcher();
    for (const [row, text] of searched) row.hidden = !matches(text);
    for (const more of document.querySelectorAll("[data-searched]:not([hidden]) details")) {
      more.open = search.value !== "" && matches(fold(more.textContent));
    }
    const shown = searched.filter(([row]) => !row.hidden).length;
    found.textContent = search.value ? `${shown} of ${searched.length}` : "";
  });
}
