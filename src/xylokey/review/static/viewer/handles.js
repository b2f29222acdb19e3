// Drawing point by point, and dragging an outline's points, with Annotorious. It holds only the one outline.

import { gesture, select } from "../editing.js";
import { edit } from "../session.js";
import { ui, watch } from "../store.js";
import { add } from "./gestures.js";
import { boundsOf } from "./outlines.js";
import { onMove, onStage, view, viewer, zoom } from "./viewer.js";

const frame = document.getElementById("handles");
let annotator = null;
let held = null; // the outline whose points are shown: its id, which every edit changes, and its saved points

/** Annotorious takes its coordinates from the element that it wraps. A canvas with no context costs no memory. */
function open(options) {
  const { width, height } = ui.image;
  const blank = frame.appendChild(Object.assign(document.createElement("canvas"), { width, height }));
  annotator = Annotorious.createImageAnnotator(blank, { drawingMode: "click", ...options });
  place();
}

function close() {
  annotator?.destroy();
  frame.replaceChildren();
  annotator = held = null;
}

function place() {
  if (!annotator) return;
  const sides = { left: view.x, top: view.y, width: ui.image.width * view.scale, height: ui.image.height * view.scale };
  for (const [side, pixels] of Object.entries(sides)) frame.style[side] = `${pixels}px`;
}

function drawPolygon() {
  open({});
  annotator.setDrawingTool("polygon");
  annotator.on("createAnnotation", ({ target }) => {
    add(target.selector.geometry.points);
    annotator.clearAnnotations();
  });
}

function boxed(points) {
  const [minX, minY, maxX, maxY] = boundsOf(points);
  return { minX, minY, maxX, maxY };
}

function showPoints({ id, polygons }) {
  open({ drawingEnabled: false });
  held = { id, saved: JSON.stringify(polygons) };
  const geometry = {
    polygons: polygons.map((rings) => ({ rings: rings.map((points) => ({ points })), bounds: boxed(rings[0]) })),
    bounds: boxed(polygons.flat(2)),
  };
  annotator.addAnnotation({ id: "held", target: { selector: { type: "MULTIPOLYGON", geometry } } });
  annotator.setSelected("held");
}

async function savePoints() {
  const outline = held;
  if (!outline) return;
  const { geometry } = annotator.getAnnotationById("held").target.selector;
  const polygons = geometry.polygons.map(({ rings }) => rings.map(({ points }) => points));
  if (outline.saved === JSON.stringify(polygons)) return;
  outline.saved = JSON.stringify(polygons);
  const reshape = gesture("reshape", { polygons });
  outline.saving = (outline.saving ?? 0) + 1;
  await edit(
    () => ({ ...reshape, ids: [outline.id] }),
    ({ added }) => {
      outline.id = added[0];
      if (held === outline) select(added);
    },
  );
  outline.saving -= 1;
  if (held === outline && !ui.selection.has(outline.id)) close();
}

frame.addEventListener("pointerup", savePoints);
// Annotorious sets the wheel no task, and it lies over the viewer.
frame.addEventListener("wheel", (event) => {
  event.preventDefault();
  zoom(event.deltaY < 0 ? 1.35 : 1 / 1.35, viewer.viewport.pointFromPixel(onStage(event), true));
});
onMove(place);

watch(
  () => {
    close();
    if (ui.tool === "polygon") drawPolygon();
  },
  () => [ui.tool, ui.image?.detection],
);

watch(() => {
  if (ui.tool !== "points" || held?.saving || (held && ui.selection.size === 1 && ui.selection.has(held.id))) return;
  close();
  if (ui.detail && ui.selection.has(ui.detail.id)) showPoints(ui.detail);
});
