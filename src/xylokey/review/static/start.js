// The page on which a case is started or reopened.

import { IDENTIFIERS, counted } from "./wording.js";
import { request } from "./server.js";
import { html, nothing, render } from "./vendor/lit-html.js";

const { folder, cases } = await request("/cases");

async function start(event) {
  event.preventDefault();
  const typed = [...new FormData(event.target)].map(([field, text]) => [field, text.trim() || null]);
  try {
    location.assign((await request("/cases", { body: Object.fromEntries(typed) })).url);
  } catch (error) {
    show(error.message);
  }
}

const stored = ({ name, fault, created, images, corrections }) => html`
  <a href="/cases/${encodeURIComponent(name)}/">
    <b>${name}</b>
    <small>${fault ?? `${created} · ${counted(images, "file")} · ${counted(corrections, "correction")}`}</small>
  </a>
`;

function show(fault) {
  const page = html`
    <div class="brand"><img src="/static/logo.svg" alt="" />xylokey</div>
    <p class="lead">Identify timber from thin sections, check every outline, and sign the report.</p>
    <div class="sheets">
      <form class="sheet" @submit=${start}>
        <h1>Start a case</h1>
        <p class="muted">One case is one specimen. You can fill these in later.</p>
        <div class="fields">
          ${["case_number", "exhibit", "examiner", "laboratory"].map(
            (field, i) => html`<label>${IDENTIFIERS[field]}<input name=${field} ?autofocus=${!i} /></label>`,
          )}
        </div>
        ${fault ? html`<p class="notice" role="alert">${fault}</p>` : nothing}
        <button class="primary">Start the case</button>
      </form>
      ${cases.length ? html`<nav class="sheet"><h1>Open a case</h1><div>${cases.map(stored)}</div></nav>` : nothing}
    </div>
    <p class="muted">Saved in ${folder}. Nothing leaves this computer.</p>
  `;
  render(page, document.body);
}

show();
