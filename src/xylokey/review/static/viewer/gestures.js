// What a click or a drag on the image does with each tool.

import { scaleDialog } from "../dialogs/scale.js";
import { editSelected, gesture, select } from "../editing.js";
import { edit } from "../session.js";
import { change, notify, toggled, ui, watch } from "../store.js";
import { render, svg } from "../vendor/lit-html.js";
import { boundsOf, outlineAt, visibleIn, wholeIn } from "./outlines.js";
import { onMove, onStage, toImage, view, viewer } from "./viewer.js";

const SLACK_PX = 4;
const ELLIPSE_POINTS = 64;

const ends = (trail) => [trail[0], trail.at(-1)];

function box(trail) {
  const [left, top, right, bottom] = boundsOf(ends(trail));
  return [[left, top], [right, top], [right, bottom], [left, bottom]];
}

function ellipse(trail) {
  const [left, top, right, bottom] = boundsOf(ends(trail));
  return Array.from({ length: ELLIPSE_POINTS }, (_, i) => {
    const angle = (2 * Math.PI * i) / ELLIPSE_POINTS;
    return [(left + right + (right - left) * Math.cos(angle)) / 2, (top + bottom + (bottom - top) * Math.sin(angle)) / 2];
  });
}

export function add(ring, layer = ui.layer) {
  if (ui.hidden.has(layer)) change({ hidden: toggled(ui.hidden, layer) });
  return edit(gesture("add", { layer, polygons: [[ring]] }));
}

function sculpt(ring) {
  if (ui.selection.size !== 1) return notify("Click on one outline first.");
  const [id] = ui.selection;
  return editSelected(ui.outlines.get(id).holds(ring[0]) ? "extend" : "trim", { polygons: [[ring]] });
}

/** With nothing selected it cuts the outline under the middle of the line, and spares the neighbours. */
function split(line) {
  if (ui.selection.size) return editSelected("split", { line });
  const [[x0, y0], [x1, y1]] = ends(line);
  const middle = outlineAt([(x0 + x1) / 2, (y0 + y1) / 2], SLACK_PX / view.scale);
  const crossed = middle ? [middle] : visibleIn(boundsOf(line)).filter(({ layer }) => layer === ui.layer);
  return edit(gesture("split", { ids: crossed.map(({ id }) => id), line }));
}

function calibrate([[x0, y0], [x1, y1]]) {
  change({ dialog: scaleDialog(Math.hypot(x1 - x0, y1 - y0)), tool: "select" });
}

/** For each tool that drags: the figure that the pointer's trail stands for, and what is done with it. */
const DRAGS = {
  select: { figure: box, finish: (ring) => select([...ui.selection, ...wholeIn(boundsOf(ring)).map(({ id }) => id)]) },
  ellipse: { figure: ellipse, finish: add },
  freehand: { finish: add },
  exclude: { finish: (ring) => add(ring, "excluded") },
  sculpt: { finish: sculpt },
  split: { open: true, finish: split },
  calibrate: { open: true, figure: ends, finish: calibrate },
};

const sketches = new Set(); // shown until the server has answered
let stroke = null;
let hovered = null;
let spaceHeld = false;

const figureOf = ({ drag, trail }) => drag.figure?.(trail) ?? trail;

function show() {
  const paths = [...sketches].map((each) => `M${figureOf(each).join(" ")}${each.drag.open ? "" : "Z"}`).join("");
  const picture = svg`<g transform="translate(${view.x} ${view.y}) scale(${view.scale})">
    <path class="hovered" d=${hovered?.svg ?? ""} /><path class="halo" d=${paths} /><path class="line" d=${paths} />
  </g>`;
  render(picture, document.getElementById("sketch"));
}

function forget(finished) {
  sketches.delete(finished);
  show();
}

function abandon() {
  forget(stroke);
  stroke = null;
}

viewer.addHandler("canvas-press", ({ position, originalEvent }) => {
  abandon();
  const drag = DRAGS[ui.tool];
  const pans = spaceHeld || (ui.tool === "select" && !originalEvent.shiftKey);
  if (ui.image && drag && !pans) stroke = { drag, trail: [toImage(position)] };
});

viewer.addHandler("canvas-drag", (event) => {
  if (!stroke) return;
  event.preventDefaultAction = true;
  stroke.trail.push(toImage(event.position));
  sketches.add(stroke);
  show();
});

viewer.addHandler("canvas-release", async () => {
  const finished = stroke;
  stroke = null;
  if (!finished) return;
  const [left, top, right, bottom] = boundsOf(finished.trail);
  if (Math.max(right - left, bottom - top) * view.scale > SLACK_PX) await finished.drag.finish(figureOf(finished));
  forget(finished);
});

viewer.addHandler("canvas-click", ({ quick, position, originalEvent: { shiftKey, ctrlKey, metaKey } }) => {
  if (!quick || sketches.size) return;
  const hit = outlineAt(toImage(position), SLACK_PX / view.scale);
  if (shiftKey || ctrlKey || metaKey) select(hit ? toggled(ui.selection, hit.id) : ui.selection);
  else select(hit ? [hit.id] : []);
});

viewer.addHandler("canvas-pinch", abandon);

viewer.element.addEventListener("pointermove", (event) => {
  const picks = !event.buttons && ["select", "points", "sculpt"].includes(ui.tool);
  const hit = picks ? outlineAt(toImage(onStage(event)), SLACK_PX / view.scale) : null;
  if (hit === hovered) return;
  hovered = hit;
  show();
});

function unhover() {
  hovered = null;
  show();
}

viewer.element.addEventListener("pointerleave", unhover);
watch(unhover, () => [ui.outlines, ui.leaving, ui.bare]);
watch(abandon, () => [ui.tool]);
onMove(show);

for (const type of ["keydown", "keyup"]) {
  addEventListener(type, (event) => {
    if (event.code !== "Space" || ui.dialog || event.target.closest("input, select, aside")) return;
    event.preventDefault();
    spaceHeld = type === "keydown";
    document.getElementById("stage").classList.toggle("panning", spaceHeld);
  });
}
