// Small pieces that several panels use.

import { COMMANDS, possible } from "../commands.js";
import { icon } from "../icons.js";
import { edit } from "../session.js";
import { change, ui } from "../store.js";
import { html, nothing } from "../vendor/lit-html.js";
import { IDENTIFIERS } from "../wording.js";

export const styleOf = (kind) => ui.words.styles.find((style) => style.kind === kind);

export const swatch = (kind) => html`<i class="swatch" style="background: ${styleOf(kind).colour}"></i>`;

export function iconButton(name, { pressed = nothing, more = "" } = {}) {
  const { label, keys, run } = COMMANDS[name];
  return html`
    <button
      class="bare"
      aria-label=${label}
      aria-pressed=${pressed}
      data-tip="${label}${more} (${keys[0]})"
      ?disabled=${!possible(name)}
      @click=${() => run()}
    >
      ${icon(name)}
    </button>
  `;
}

export const keyButton = (name, text, key = COMMANDS[name].keys[0]) =>
  html`<button ?disabled=${!possible(name)} @click=${() => COMMANDS[name].run()}>${text}<kbd>${key}</kbd></button>`;

export const closeButton = (label, patch) =>
  html`<button type="button" class="bare" aria-label=${label} @click=${() => change(patch)}>${icon("close")}</button>`;

/** A list that shows what the case holds, and so springs back where an edit is refused. */
export function choice(label, options, chosen, choose) {
  const onChange = async ({ target }) => {
    const { value } = target;
    target.value = chosen;
    await choose(value);
  };
  return html`
    <select aria-label=${label} @change=${onChange}>
      ${options.map(([value, text]) => html`<option value=${value} .selected=${value === chosen}>${text}</option>`)}
    </select>
  `;
}

export function textField(field, label = IDENTIFIERS[field], placeholder = "") {
  const save = async ({ target }) => {
    if (!(await edit({ kind: "text", field, value: target.value.trim() }))) target.value = ui.case.texts[field] ?? "";
  };
  const leave = ({ key, target }) => key === "Enter" && target.blur();
  return html`
    <label>
      ${label}
      <input .value=${ui.case.texts[field] ?? ""} placeholder=${placeholder} @change=${save} @keydown=${leave} />
    </label>
  `;
}

export const meter = (share) => html`<span class="meter"><i style="width: ${100 * share}%"></i></span>`;

/** From the middle: to the right for a positive `bar`, unless it is `mirrored`. */
export function balance(bar, mirrored = false) {
  const left = bar < 0 !== mirrored ? 50 - 50 * Math.abs(bar) : 50;
  const place = `left: ${left}%; width: ${50 * Math.abs(bar)}%`;
  return html`<span class="balance"><i class=${bar < 0 ? "against" : "for"} style=${place}></i></span>`;
}

/** Progress and errors. */
export function activity() {
  const [what, share] = ui.progress ?? [];
  const dismiss = (text) => closeButton("Dismiss", { notices: ui.notices.filter((other) => other !== text) });
  return html`
    <div class="activity">
      ${ui.notices.map((text) => html`<p class="notice" role="alert"><span>${text}</span>${dismiss(text)}</p>`)}
      ${what ? html`<p class="progress" role="status">${what}<progress value=${share ?? nothing}></progress></p>` : nothing}
    </div>
  `;
}
