// Every request to the service goes through here.

import { queryOf, remembered, shared, writes } from "./state.js";

const key = remembered("key", "");

/** Set while requests wait for a key: whether one was refused, and how to give another. */
export const keyPrompt = shared(null);

function askForKey(refused) {
  if (!keyPrompt.get()) {
    const { promise, resolve } = Promise.withResolvers();
    function give(typed) {
      key.set(typed.trim());
      keyPrompt.set(null);
      resolve();
    }
    key.set("");
    keyPrompt.set({ refused, promise, give });
  }
  return keyPrompt.get().promise;
}

const unreachable = () => Promise.reject(new Error("The service does not answer. Check that it runs, and your network."));

async function request(method, path, { query = {}, body, signal }) {
  const [sentKey, headers] = [key.get(), { "Content-Type": "application/json" }];
  // A header holds bytes, not text.
  if (sentKey) headers.Authorization = `Bearer ${String.fromCharCode(...new TextEncoder().encode(sentKey))}`;
  const options = { method, headers, signal, body: JSON.stringify(body) };
  const response = await fetch(path + queryOf(query), options).catch(unreachable);
  if (response.status === 401) {
    if (sentKey === key.get() || keyPrompt.get()) await askForKey(Boolean(sentKey));
    return request(method, path, { query, body, signal });
  }
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({}));
  const message = refusal.detail ?? `The service could not do that (error ${response.status}).`;
  throw Object.assign(new Error(message), { status: response.status, refusal });
}

const contentOf = (response) => (response.status === 204 ? null : response.json().catch(unreachable));

export const get = (path, query, signal) => request("GET", path, { query, signal }).then(contentOf);
export const post = (path, body, signal) => request("POST", path, { body, signal }).then(contentOf);
export const getFile = async (path, query) => (await request("GET", path, { query })).blob().catch(unreachable);

export async function write(method, path, body) {
  const answer = await request(method, path, { body }).then(contentOf);
  writes.set(writes.get() + 1);
  return answer;
}

export const pathOf = (route, id) => `${route}/${encodeURIComponent(id)}`;
