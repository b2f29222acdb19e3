// Sets an image's scale: from the length of a line that was drawn along a bar, or as a typed figure.

import { icon } from "../icons.js";
import { edit } from "../session.js";
import { change, ui } from "../store.js";
import { html, nothing } from "../vendor/lit-html.js";
import { capitalised, counted, length, rounded } from "../wording.js";
import { frame } from "./frame.js";

const SHORT_LINE_PX = 50; // a pixel's slip is then 2% of every size

/** In µm, or null. "1,000" is refused: it is one in half of the world, and a thousand in the rest. */
function parseLength(text) {
  const [, number, unit = "um"] = /^(\d*[.,]?\d+)\s*([uµμ]m|mm)?$/i.exec(text.trim()) ?? [];
  if (!number || /^[1-9]\d{0,2},\d{3}$/.test(number)) return null;
  return Number(number.replace(",", ".")) * (unit.toLowerCase() === "mm" ? 1000 : 1) || null;
}

/** `linePx` is the length of the line, if one was drawn. */
export function scaleDialog(linePx) {
  const image = ui.image;
  const others = ui.case.images.filter(
    (other) => other.key !== image.key && !other.um_per_px && other.size === image.size,
  );
  let typed = "";
  const figure = () => parseLength(typed) && parseLength(typed) / (linePx ?? 1);

  function set(images, value, trusted = false) {
    for (const { key } of images) edit({ kind: "scale", image: key, value, trusted });
    change({ dialog: null });
  }

  function submit(event) {
    event.preventDefault();
    if (figure()) set([image, ...(event.target.others?.checked ? others : [])], figure());
  }

  function onInput({ target }) {
    typed = target.value;
    change({});
  }

  const outcome = () =>
    figure()
      ? html`<b>${rounded(figure(), 4)} µm/px</b>, which makes the image ${length(figure() * image.width)} wide.`
      : `Type a length, such as ${linePx ? "500 µm or 0.5 mm" : "1.25"}.`;

  const offered = ({ um_per_px, source, detail }, place) => html`
    <div class="row">
      <span>${rounded(um_per_px, 4)} µm/px<small>${capitalised([source, detail].filter(Boolean).join(": "))}</small></span>
      ${place
        ? html`<button type="button" @click=${() => set([image], um_per_px)}>Use this</button>`
        : image.scale_in_doubt
          ? html`<button type="button" @click=${() => set([image], um_per_px, true)}>I have checked it</button>`
          : html`<span class="tag good">In use</span>`}
    </div>
  `;

  const opening = linePx
    ? html`<p class=${linePx < SHORT_LINE_PX ? "remark" : "muted"}>
        The line is ${linePx.toFixed(1)} px long.${linePx < SHORT_LINE_PX ? " So short a line gives only a rough scale." : ""}
      </p>`
    : html`
        ${image.scale_in_doubt ? html`<p class="remark">${image.reason}</p>` : nothing} ${image.scales.map(offered)}
        <button type="button" class="wide" @click=${() => change({ dialog: null, tool: "calibrate" })}>
          ${icon("calibrate")}Draw along a scale bar
        </button>
      `;

  const sharing = html`
    <label class="check">
      <input type="checkbox" name="others" />
      Also for ${counted(others.length, "other image")} of this size with no scale, taken with the same objective
    </label>
  `;

  return () =>
    frame(
      `Scale of ${image.label}`,
      html`
        <form @submit=${submit}>
          ${opening}
          <label>
            ${linePx ? "Length of the bar, in µm unless you add mm" : "Or type the size of a pixel, in µm"}
            <input autofocus autocomplete="off" @input=${onInput} />
          </label>
          <p class="muted">${outcome()}</p>
          ${others.length ? sharing : nothing}
          <footer><button class="primary" ?disabled=${!figure()}>Set the scale</button></footer>
        </form>
      `,
    );
}
