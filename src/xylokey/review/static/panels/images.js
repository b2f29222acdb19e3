// The list of images, and the bar with the plane and scale of the one that is shown.

import { asideDialog } from "../dialogs/aside.js";
import { scaleDialog } from "../dialogs/scale.js";
import { chooseFiles } from "../dropping.js";
import { icon } from "../icons.js";
import { edit, showImage } from "../session.js";
import { change, ui } from "../store.js";
import { html, nothing } from "../vendor/lit-html.js";
import { capitalised, rounded } from "../wording.js";
import { choice, keyButton } from "./parts.js";

const PLANES = ["cross", "tangential", "radial"];

function card(image, members) {
  const { id, label, section, um_per_px, used } = image;
  const scale = um_per_px ? `${rounded(um_per_px, 3)} µm/px` : html`<span class="missing">no scale</span>`;
  return html`
    <button class="card ${used ? "" : "unused"}" aria-current=${id === ui.image.id} title=${image.name} @click=${() => showImage(id)}>
      <span class="thumbnail">
        <img src="images/${id}/thumbnail" alt="" loading="lazy" draggable="false" />
        <span class="number">${id}</span>
        ${members ? html`<span class="members">${members.length}</span>` : nothing}
        ${used ? nothing : html`<span class="tag">${image.scale_in_doubt ? "Check the scale" : "Not used"}</span>`}
      </span>
      <b>${label}</b>
      <small>${capitalised(section ?? "no plane")} · ${scale}</small>
    </button>
  `;
}

export function imageList() {
  const members = Map.groupBy(ui.focus?.dims ? ui.focus.objects : [], ([number]) => number);
  return html`
    <div class="cards">${ui.case.images.map((image) => card(image, members.get(image.id)))}</div>
    ${keyButton("doubts", "Least certain")}
    <button @click=${chooseFiles}>${icon("zoomIn")}Add images</button>
  `;
}

export function imageBar() {
  const { key: image, label, size, section, section_given, um_per_px, scale, scale_in_doubt, set_aside } = ui.image;
  const judged = section_given || !section ? "Judge the plane" : `${capitalised(section)} section (judged)`;
  const planes = [["", judged], ...PLANES.map((plane) => [plane, `${capitalised(plane)} section`])];
  const setPlane = (plane) => edit({ kind: "section", image, value: plane || null });
  const useAgain = () => edit({ kind: "set aside", image, value: null });
  return html`
    <span class="name"><b>${label}</b><small>${size}</small></span>
    ${choice("Plane", planes, section_given ? section : "", setPlane)}
    <button id="scale" class=${um_per_px && !scale_in_doubt ? "" : "wanting"} title=${scale} @click=${() => change({ dialog: scaleDialog() })}>
      ${icon("calibrate")}
      ${um_per_px ? html`${rounded(um_per_px, 4)} µm/px <small>${ui.image.scales[0].source}</small>` : "Set the scale"}
    </button>
    ${set_aside
      ? html`<button @click=${useAgain}>Use again</button>`
      : html`<button @click=${() => change({ dialog: asideDialog })}>Set aside</button>`}
  `;
}
