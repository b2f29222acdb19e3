// The card that describes the selected outlines, and offers what can be done with them.

import { layers } from "../commands.js";
import { editSelected } from "../editing.js";
import { ui } from "../store.js";
import { html, nothing } from "../vendor/lit-html.js";
import { capitalised, counted } from "../wording.js";
import { choice, keyButton, styleOf, swatch } from "./parts.js";

function relabelling() {
  const options = layers().flatMap((layer) => [
    [layer, capitalised(styleOf(layer).label)],
    ...(layer === "parenchyma" ? ui.words.patterns.map((pattern) => [`${layer} ${pattern}`, `   ${styleOf(pattern).label}`]) : []),
  ]);
  return choice("Relabel", [["", "Relabel as…"], ...options], "", (value) => {
    const [layer, label] = value.split(" ");
    return editSelected("relabel", { layer, label });
  });
}

export function selectionCard() {
  const outlines = [...ui.selection].map((id) => ui.outlines.get(id)).filter(Boolean);
  const one = outlines.length === 1 && outlines[0];
  const { score, facts = [] } = (one && ui.detail) || {};
  const origin = one.drawn ? "Corrected or accepted by the examiner" : score ? `Machine's score ${score.toFixed(2)}` : "";
  return html`
    <section class="float selection" aria-label="Selection">
      <h3>${one ? html`${swatch(one.kind)}${capitalised(styleOf(one.kind).label)}` : counted(outlines.length, "outline")}</h3>
      ${one ? html`<small>${origin}</small>` : nothing}
      <div class="actions">
        ${keyButton("accept", "Accept")}${keyButton("delete", "Delete", "Del")}
        ${one ? nothing : keyButton("merge", "Merge")}${relabelling()}
      </div>
      ${facts.length ? html`<dl>${facts.map(([name, value]) => html`<dt>${name}</dt><dd>${value}</dd>`)}</dl>` : nothing}
    </section>
  `;
}
