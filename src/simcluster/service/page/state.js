// State that several parts of the page share, and the address, which holds the view.

import { useLayoutEffect, useState } from "./vendor/hooks.js";

/** A value that redraws the components which `use` it. */
export function shared(value) {
  const listeners = new Set();
  return {
    get: () => value,
    set(next) {
      value = next;
      for (const redraw of listeners) redraw({});
    },
    use() {
      const [, redraw] = useState();
      useLayoutEffect(() => {
        listeners.add(redraw);
        return () => listeners.delete(redraw);
      }, []);
      return value;
    },
  };
}

/** A shared value that outlives a reload of this tab. */
export function remembered(name, otherwise) {
  const state = shared(JSON.parse(sessionStorage.getItem(`simcluster ${name}`)) ?? otherwise);
  function set(value) {
    sessionStorage.setItem(`simcluster ${name}`, JSON.stringify(value));
    state.set(value);
  }
  set(state.get());
  return { ...state, set };
}

export const info = shared(null);
export const writes = shared(0); // how many this tab has made

/** The values that are set, as a query string. */
export function queryOf(values) {
  const query = new URLSearchParams(Object.entries(values).filter(([, value]) => (value ?? "") !== "")).toString();
  return query && `?${query}`;
}

function readAddress() {
  const [view, query] = location.hash.slice(1).split(/\?(.*)/s);
  return { ...Object.fromEntries(new URLSearchParams(query)), view };
}

export const address = shared(readAddress());
addEventListener("hashchange", () => {
  address.set(readAddress());
  scrollTo(0, 0);
});

export const linkTo = ({ view, ...values }) => `#${view}${queryOf(values)}`;

/** Change some values of the address. With `replace`, Back does not stop at the old ones. */
export function go(values, replace = false) {
  history[replace ? "replaceState" : "pushState"](null, "", linkTo({ ...address.get(), ...values }));
  address.set(readAddress());
}
