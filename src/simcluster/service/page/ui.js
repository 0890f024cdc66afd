// Small parts that the views share. Titles reach the page only as text, never as markup.

import { address, go, info, linkTo } from "./state.js";
import { useId, useLayoutEffect, useRef } from "./vendor/hooks.js";
import htm from "./vendor/htm.js";
import { h } from "./vendor/preact.js";

export const html = htm.bind(h);

export const number = (value) => Math.round(value).toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${Math.round(value) === 1 ? "" : "s"}`;

export const Badge = ({ kind, children }) => html`<span class="badge ${kind}">${children ?? kind}</span>`;
export const Score = ({ value }) => html`<span class="score">${value.toFixed(2)}</span>`;
export const Note = ({ children }) => html`<p class="note">${children}</p>`;

/** A title. If it is `marked`, its differing words stand out. */
export function Title({ item: { title, pieces }, marked }) {
  if (!title.trim()) return html`<i class="muted">no title</i>`;
  return html`<bdi>${marked ? pieces.map(([text, differs]) => (differs ? html`<mark>${text}</mark>` : text)) : title}</bdi>`;
}

export const groupLink = (id) => linkTo({ view: "groups", id });

/** An item as a row that leads to its group. */
export const ItemRow = ({ item, children }) => html`
  <li>
    <a class="row" href=${groupLink(item.id)} title="Open its group">
      <span class="title"><${Title} item=${item} /><small>id ${item.id}</small></span>
      ${children}
    </a>
  </li>
`;

/** The columns that say something about these items, besides their ids and titles. The shop's is first. */
export function columnsOf(items) {
  const { id_column, text_columns, grouping } = info.get();
  const isLong = (name) => items.some(({ columns }) => columns[name]?.length > 60);
  const place = (name) => (name === grouping.source ? 0 : isLong(name) ? 2 : 1);
  const names = Object.keys(items[0].columns)
    .filter((name) => name !== id_column && !text_columns.includes(name) && items.some(({ columns }) => columns[name]))
    .sort((one, other) => place(one) - place(other));
  const differs = (name) => items.some(({ columns }) => columns[name] !== items[0].columns[name]);
  return { differing: names.filter(differs), agreeing: names.filter((name) => !differs(name)) };
}

/** A button that keeps the focus while it is `off`, which a disabled one would lose. A double click is one click. */
export function Button({ off, onClick, children, ...rest }) {
  const click = (event) => (off || event.detail > 1 ? event.preventDefault() : onClick?.(event));
  return html`<button type="button" aria-disabled=${Boolean(off)} onClick=${click} ...${rest}>${children}</button>`;
}

/** A search box whose text is the address's `q`. Back returns to the view before the typing began. */
export function Filter({ label, resets = {}, ...rest }) {
  const { q = "" } = address.use();
  const type = ({ target }) => go({ ...resets, q: target.value }, q !== "");
  return html`
    <input type="search" dir="auto" autocomplete="off" maxlength="1000" aria-label=${label} placeholder=${label}
      value=${q} onInput=${type} ...${rest} />
  `;
}

/** A choice among `options`, kept in the address under `name`. */
export const Choice = ({ label, name, value, options }) => html`
  <label>
    ${label}
    <select value=${value} onChange=${({ target }) => go({ [name]: target.value })}>
      ${Object.entries(options).map(([option, text]) => html`<option value=${option}>${text}</option>`)}
    </select>
  </label>
`;

/** A form above the page. Without `onClose`, it stays until it is submitted. */
export function Dialog({ title, onClose, onSubmit, wide, children }) {
  const [dialog, heading] = [useRef(), useId()];
  useLayoutEffect(() => {
    const [shown, opener] = [dialog.current, document.activeElement];
    shown.showModal();
    return () => {
      shown.close();
      opener?.focus();
    };
  }, []);
  function submit(event) {
    event.preventDefault();
    onSubmit?.(new FormData(event.target));
  }
  const closed = ({ target }) => target.isConnected && (onClose ? onClose() : target.showModal());
  return html`
    <dialog ref=${dialog} class=${wide ? "wide" : ""} aria-labelledby=${heading} onClose=${closed}>
      <form onSubmit=${submit}>
        <h1 id=${heading}>${title}</h1>
        ${children}
      </form>
    </dialog>
  `;
}
