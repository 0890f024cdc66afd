import { get, keyPrompt } from "./api.js";
import { Loaded, useLoad } from "./loading.js";
import { Contradiction } from "./revising.js";
import { address, info } from "./state.js";
import { Dialog, count, html } from "./ui.js";
import { useEffect } from "./vendor/hooks.js";
import { render } from "./vendor/preact.js";
import { Clusters } from "./views/clusters.js";
import { Groups } from "./views/groups.js";
import { Review } from "./views/review.js";
import { Search } from "./views/search.js";
import { Verdicts } from "./views/verdicts.js";

const VIEWS = new Map([
  ["search", ["Search", Search]],
  ["groups", ["Groups", Groups]],
  ["review", ["Review", Review]],
  ["verdicts", ["Verdicts", Verdicts]],
  ["clusters", ["Clusters", Clusters]],
]);

function KeyPrompt() {
  const prompt = keyPrompt.use();
  if (!prompt) return null;
  return html`
    <${Dialog} title="This service needs its API key" onSubmit=${(form) => prompt.give(form.get("key"))}>
      <p class="muted">It is kept in this tab until you close it.</p>
      ${prompt.refused && html`<p class="failure" role="alert">That key is wrong. Check it and enter it again.</p>`}
      <input name="key" type="password" autocomplete="off" aria-label="API key" required />
      <div class="buttons"><button class="primary">Continue</button></div>
    <//>
  `;
}

function App() {
  const [{ view }, about] = [address.use(), info.use()];
  const current = VIEWS.has(view) ? view : "search";
  const [name, View] = VIEWS.get(current);
  const start = useLoad(async (signal) => info.set(await get("info", {}, signal)), []);
  useEffect(() => {
    document.title = [name, about?.name, "simcluster"].filter(Boolean).join(" · ");
  }, [name, about]);
  return html`
    <header>
      <div class="brand"><img src="static/page/icon.svg" alt="" width="26" height="26" /> simcluster</div>
      <nav>
        ${[...VIEWS].map(([each, [text]]) => html`<a href="#${each}" aria-current=${each === current && "page"}>${text}</a>`)}
      </nav>
      <span id="about" class="muted">
        ${about && `${about.name} · ${count(about.items, "item")}${about.read_only ? " · read-only" : ""}`}
      </span>
      <a href="docs">API</a>
    </header>
    <main class=${current}>
      ${about ? html`<${View} key=${JSON.stringify(about.grouping)} />` : html`<${Loaded} of=${start} />`}
    </main>
    <${Contradiction} />
    <${KeyPrompt} />
  `;
}

render(html`<${App} />`, document.getElementById("app"));
