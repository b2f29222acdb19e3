// A list of objects to look at: those behind a figure, or the least certain.

import { ask, showImage } from "./session.js";
import { change, notify, ui } from "./store.js";
import { reveal } from "./viewer/viewer.js";

/** `source` is the server's name for the list, such as "feature/42". */
export async function focusOn(source, title) {
  if (ui.focus?.source === source) return change({ focus: null });
  const objects = await ask(`objects/${source}`);
  if (!objects) return;
  if (!objects.length) return notify(`No single object stands behind this: ${title}.`);
  change({ focus: { source, title, objects, index: -1, dims: true }, selection: new Set(), bare: false });
  if (!objects.some(([number]) => number === ui.image.id)) await showImage(objects[0][0]);
}

export const DOUBTED = ["vessel", "ray", "parenchyma"];

/** One layer at a time, or crumbs of parenchyma would bury the vessels. By default, the first with any left. */
export async function reviewLeastCertain(layer) {
  for (const doubted of layer ? [layer] : DOUBTED) {
    const objects = await ask(`objects/least-certain/${doubted}`);
    if (!objects) return;
    if (!objects.length) continue;
    change({ focus: { title: "Least certain first", doubted, objects, index: -1 }, tool: "select", bare: false });
    return step(1);
  }
  notify(`No ${layer ?? ""} outline is left to check.`);
}

export async function step(by) {
  const { objects, index } = ui.focus;
  if (!objects.length) return change({ focus: null });
  const next = (Math.max(index + by, -1) + objects.length) % objects.length;
  const [number, id] = objects[next];
  change({ focus: { ...ui.focus, index: next } });
  if (number !== ui.image.id) await showImage(number);
  if (ui.focus?.index !== next || number !== ui.image.id) return;
  const outline = ui.outlines.get(id);
  if (outline) {
    change({ selection: new Set([id]), hidden: new Set([...ui.hidden].filter((layer) => layer !== outline.layer)) });
    reveal(outline.bounds);
  } else {
    // It has been reshaped or merged since the list was made.
    change({ focus: { ...ui.focus, objects: objects.toSpliced(next, 1), index: by > 0 ? next - 1 : next } });
    await step(by);
  }
}
