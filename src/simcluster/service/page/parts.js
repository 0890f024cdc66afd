// What the views share. Titles reach the page only as text nodes, never as markup.

export const $ = (selector) => document.querySelector(selector);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const badge = (kind, text = kind) => element("span", { className: `badge ${kind}` }, text);
export const note = (text) => element("li", { className: "note" }, text);
export const busy = (text) => element("li", { className: "note busy" }, text);
export const score = (value) => element("span", { className: "score" }, value.toFixed(2));

export function row(item, ...extras) {
  const title = element("span", { className: "title" }, element("bdi", {}, item.title));
  title.append(element("small", {}, `id ${item.id}`));
  return element("li", { className: "row" }, title, ...extras);
}

async function askForKey() {
  const dialog = $("#key-dialog");
  if (!dialog.open) dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  sessionStorage.key = $("#key").value;
}

export async function request(path, query = {}, method = "GET", body = undefined) {
  const headers = { "Content-Type": "application/json" };
  if (sessionStorage.key) headers.Authorization = `Bearer ${sessionStorage.key}`;
  const sent = fetch(`${path}?${new URLSearchParams(query)}`, { method, headers, body: JSON.stringify(body) });
  const response = await sent.catch(() => {
    throw new Error("The service does not answer. Is it still running?");
  });
  if (response.status === 401) return askForKey().then(() => request(path, query, method, body));
  if (!response.ok) throw new Error((await response.json().catch(() => ({}))).detail ?? response.statusText);
  return response;
}

export const get = async (path, query) => (await request(path, query)).json();

/** Fill a list from a paged route. Returns the first page, or nothing if a later call has taken over. */
export async function fill(list, path, query, draw, waiting) {
  async function load(placeholder, offset) {
    const page = await get(path, { ...query, offset }).catch((error) => {
      placeholder.remove();
      throw error;
    });
    if (!placeholder.isConnected) return undefined;
    placeholder.replaceWith(...page.results.map(draw));
    const shown = offset + page.results.length;
    if (shown < page.total) {
      const more = element("li", { className: "more" }, element("button", {}, "Show more"));
      more.onclick = () => load(more, shown);
      list.append(more);
    }
    return page;
  }
  list.replaceChildren(busy(waiting));
  return load(list.firstChild, 0);
}

/** How the user says the rows should be grouped, as query parameters. */
export const grouping = () => JSON.parse($("#kind").value);
