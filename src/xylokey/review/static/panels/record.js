// Whose case it is, and the log of every correction.

import { ui } from "../store.js";
import { html } from "../vendor/lit-html.js";
import { IDENTIFIERS } from "../wording.js";
import { textField } from "./parts.js";

export const identifierFields = () => html`<div class="fields">${Object.keys(IDENTIFIERS).map((field) => textField(field))}</div>`;

export const entry = ({ number, time, author, words, stands }) => html`
  <div class="row entry ${stands ? "" : "muted"}">
    <span class="code">${number}</span><span>${words}<small>${author} · ${time}</small></span>
  </div>
`;

export function record() {
  const { log, folder } = ui.case;
  return html`
    ${identifierFields()}
    <p class="muted">Saved in ${folder}</p>
    <section>
      <h3>Corrections</h3>
      ${log.length ? log.toReversed().map(entry) : html`<p class="muted">None yet. Each is logged here and in the report.</p>`}
    </section>
  `;
}
