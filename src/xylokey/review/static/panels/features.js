// The IAWA list: what was measured, what to look at next, and the examiner's own word on any feature.

import { focusOn } from "../focus.js";
import { edit } from "../session.js";
import { change, ui } from "../store.js";
import { html, nothing } from "../vendor/lit-html.js";
import { capitalised } from "../wording.js";

const NEXT_SHOWN = 3;
const TONES = { present: "good", borderline: "warning" };

function feature({ number: code, name }) {
  const found = ui.case.features.find((each) => each.code === code);
  const source = `feature/${code}`;
  const word = (value, text) => {
    const pressed = Boolean(found?.examiner) && found.state === value;
    const enter = () => edit({ kind: "feature", code, value: pressed ? null : value });
    return html`<button aria-label="${code} ${value}" aria-pressed=${pressed} @click=${enter}>${text}</button>`;
  };
  const state = found && html`<span class="tag ${TONES[found.state] ?? ""}">${capitalised(found.state)} ${found.probability}</span>`;
  return html`
    <div class="feature" data-code=${code}>
      <button class="row" ?disabled=${!found?.objects} aria-pressed=${ui.focus?.source === source}
        @click=${() => focusOn(source, `${code} ${name}`)}>
        <span class="code">${code}</span>
        <span>${name} ${state}${found?.basis ? html`<small>${capitalised(found.basis)}</small>` : nothing}</span>
      </button>
      <span class="segments">${word("present", "Yes")}${word("absent", "No")}</span>
    </div>
  `;
}

/** The classes are named just above, so their numbers are enough. */
const numbered = (says) => ui.words.codes.reduce((text, { number, name }) => text.replace(`${number} ${name}`, number), says);

const suggestion = ({ label, codes, where, expected }, place) => html`
  <details class="suggestion" ?open=${place === 0}>
    <summary>${label}<small>${capitalised(where)}</small></summary>
    ${ui.words.codes.filter(({ number }) => codes.includes(number)).map(feature)}
    <p class="muted">${expected.map(({ taxa, says }) => html`<span><i>${taxa}</i>: ${numbered(says)}</span>`)}</p>
  </details>
`;

function listed() {
  const words = ui.search.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = ({ number, name, group }) =>
    words.every((word) => (/^\d+$/.test(word) ? number === Number(word) : `${name} ${group}`.toLowerCase().includes(word)));
  const seen = ({ number }) =>
    ui.case.features.some((each) => each.code === number && (each.examiner || each.state in TONES));
  return ui.words.codes.filter(words.length || ui.allFeatures ? matches : seen);
}

export function features() {
  const next = ui.case.opinion?.next.slice(0, NEXT_SHOWN) ?? [];
  const groups = [...Map.groupBy(listed(), ({ group }) => group)];
  const scope = (all, text) =>
    html`<button aria-pressed=${ui.allFeatures === all} @click=${() => change({ allFeatures: all, search: "" })}>${text}</button>`;
  return html`
    <div class="finder">
      <input type="search" aria-label="Find a feature" placeholder="Find by name or number" .value=${ui.search}
        @input=${({ target }) => change({ search: target.value })} />
      <span class="segments">${scope(false, "Seen")}${scope(true, "All")}</span>
    </div>
    ${next.length && !ui.search ? html`<section id="next"><h3>What to look at next</h3>${next.map(suggestion)}</section>` : nothing}
    ${groups.map(([group, codes]) => html`<section><h3>${group}</h3>${codes.map(feature)}</section>`)}
    ${groups.length ? nothing : html`<p class="muted">${ui.search ? "No feature matches." : "No feature has been seen yet."}</p>`}
  `;
}
