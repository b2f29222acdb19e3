// The top of the page: which case this is, whether it is saved, undo, and the way out.

import { exportDialog } from "../dialogs/export.js";
import { icon } from "../icons.js";
import { change, ui } from "../store.js";
import { html, nothing } from "../vendor/lit-html.js";
import { iconButton } from "./parts.js";

const brand = html`<a class="brand" href="/"><img src="/static/logo.svg" alt="" />xylokey</a>`;

export function header() {
  if (!ui.case) return brand;
  const { texts, name, steps, simulated, images } = ui.case;
  const title = [texts.case_number, texts.exhibit].filter(Boolean).join(" · ") || name;
  document.title = `${title} – xylokey`;
  const [state, words] = ui.offline ? ["offline", "Not connected"] : ui.pending ? ["busy", "Working…"] : ["saved", "Saved"];
  const about = (step) => ({ more: step ? `: ${step}` : "" });
  return html`
    ${brand}
    <h1>${title}</h1>
    ${simulated ? html`<span class="tag warning">Simulated wood</span>` : nothing}
    <span id="saving" class=${state}>${state === "saved" ? icon("saved") : nothing}${words}</span>
    ${iconButton("undo", about(steps.undo))} ${iconButton("redo", about(steps.redo))} ${iconButton("help")}
    <button class="primary" ?disabled=${!images.length} @click=${() => change({ dialog: exportDialog })}>
      ${icon("download")}Sign off and export
    </button>
  `;
}
