// The measurements and their histograms. Each leads to the objects that it came from.

import { focusOn } from "../focus.js";
import { ui } from "../store.js";
import { html, nothing } from "../vendor/lit-html.js";

function measurement({ key, label, note, unit, mean, sd, range, n, counts }) {
  const was = ui.before?.measurements.find((each) => each.key === key)?.mean;
  const source = `measurement/${key}`;
  const spread = `${n === "1" ? "" : `SD ${sd} · ${range} · `}${n} ${counts} ${note}`;
  const chart = ui.case.histograms.find((each) => each.key === key);
  return html`
    <div class="measurement" data-key=${key}>
      <button class="row" aria-pressed=${ui.focus?.source === source} @click=${() => focusOn(source, label)}>
        <span>${label}<small>${spread}</small></span>
        <span class="value"><b>${mean}</b> ${unit}${was && was !== mean ? html`<small class="was">was ${was}</small>` : nothing}</span>
      </button>
      ${chart ? histogram(chart, label) : nothing}
    </div>
  `;
}

function histogram({ key, svg }, label) {
  const { bars } = ui.case;
  // The whole column counts, since the bars that matter most are the lowest.
  const onClick = ({ currentTarget, clientX }) => {
    const bar = [...currentTarget.querySelectorAll("[data-bin]")].find((each) => {
      const { left, right } = each.getBoundingClientRect();
      return left - 1 <= clientX && clientX <= right + 1 && each.height.baseVal.value;
    });
    if (bar) focusOn(`measurement/${key}?bar=${bar.dataset.bin}`, `${label}: ${bars[key][bar.dataset.bin]}`);
  };
  const chosen = ui.focus?.source?.split(`measurement/${key}?bar=`)[1];
  // The server draws these from numbers alone, so they hold no one's text.
  const drawing = svg.replace(`data-bin="${chosen}"`, '$& class="chosen"');
  return html`<div class="histogram" @click=${onClick} .innerHTML=${drawing}></div>`;
}

export function measurements() {
  const { measurements, unmeasured } = ui.case;
  return html`
    ${measurements.length ? html`<p class="muted">Click a figure or a bar to see its objects.</p>` : nothing}
    ${measurements.map(measurement)}
    ${unmeasured.length ? html`<section><h3>Not measured</h3><p class="muted">${unmeasured.join(" · ")}</p></section>` : nothing}
  `;
}
