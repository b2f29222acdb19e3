// The deep-zoom viewer, and where the image lies on the screen.

import { change, notify, ui, watch } from "../store.js";

const TILE_PX = 512;
const stage = document.getElementById("stage");

export const viewer = OpenSeadragon({
  id: "viewer",
  drawer: "canvas",
  showNavigationControl: false,
  keyboardNavEnabled: false,
  animationTime: 0.35,
  immediateRender: true,
  maxZoomPixelRatio: 16,
  minZoomImageRatio: 0.6,
  zoomPerScroll: 1.35,
  visibilityRatio: 0.3,
  imageLoaderLimit: 4, // leaves connections free for edits
  timeout: 300_000, // a slide with no pyramid is read through before its first tile
  viewportMargins: { left: 60, top: 12, right: 12, bottom: 52 },
  gestureSettingsMouse: { clickToZoom: false, dblClickToZoom: false },
  gestureSettingsPen: { clickToZoom: false },
});

/** A point of the image is shown at (x + scale * its x, y + scale * its y). */
export const view = { x: 0, y: 0, scale: 1 };

export const toImage = ({ x, y }) => [(x - view.x) / view.scale, (y - view.y) / view.scale];

const followers = [];

export const onMove = (follow) => followers.push(follow);

function moved() {
  const picture = viewer.world.getItemAt(0);
  if (!picture) return;
  const [origin, unit] = [0, 1].map((x) => picture.imageToViewerElementCoordinates(new OpenSeadragon.Point(x, 0)));
  const now = { x: origin.x, y: origin.y, scale: unit.x - origin.x, size: String(viewer.viewport.getContainerSize()) };
  if (Object.keys(now).every((key) => now[key] === view[key])) return;
  Object.assign(view, now);
  followers.forEach((follow) => follow());
}

viewer.addHandler("update-viewport", moved);
viewer.addHandler("open", moved);
viewer.addHandler("tile-loaded", () => ui.loading && change({ loading: false }));
viewer.addHandler("tile-load-failed", () => {
  change({ loading: false });
  notify("Part of the image could not be loaded.");
});

let opened = Promise.resolve();

watch(
  () => {
    if (!ui.image) return viewer.close();
    const { id, width, height } = ui.image;
    change({ loading: true });
    opened = new Promise((done) => viewer.addOnceHandler("open", done));
    viewer.open({
      width,
      height,
      tileSize: TILE_PX,
      minLevel: Math.min(Math.log2(TILE_PX), Math.ceil(Math.log2(Math.max(width, height)))),
      getTileUrl: (level, column, row) => `images/${id}/tiles/${level}/${column}/${row}`,
    });
  },
  () => [ui.image?.id, ui.image?.key],
);

export const fit = () => viewer.viewport.goHome();

export const zoom = (factor, about) => viewer.viewport.zoomBy(factor, about).applyConstraints();

export const pan = (x, y) =>
  viewer.viewport.panBy(viewer.viewport.deltaPointsFromPixels(new OpenSeadragon.Point(120 * x, 120 * y))).applyConstraints();

/** Centre an object, with enough tissue round it to judge it by. */
export async function reveal([left, top, right, bottom]) {
  await opened;
  const side = Math.max(2.5 * (right - left), 2.5 * (bottom - top), 160);
  const box = viewer.viewport.imageToViewportRectangle((left + right - side) / 2, (top + bottom - side) / 2, side, side);
  viewer.viewport.fitBounds(box);
}

export function onStage({ clientX, clientY }) {
  const { left, top } = stage.getBoundingClientRect();
  return new OpenSeadragon.Point(clientX - left, clientY - top);
}
