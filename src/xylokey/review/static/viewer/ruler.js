// The scale bar in the corner of the viewer.

import { ui, watch } from "../store.js";
import { length } from "../wording.js";
import { onMove, view } from "./viewer.js";

const LONGEST_PX = 130;
const ruler = document.getElementById("ruler");

function show() {
  ruler.hidden = !ui.image?.um_per_px;
  if (ruler.hidden) return;
  const umPerScreenPx = ui.image.um_per_px / view.scale;
  const decade = 10 ** Math.floor(Math.log10(LONGEST_PX * umPerScreenPx));
  const um = [5, 2, 1].map((step) => step * decade).find((each) => each <= LONGEST_PX * umPerScreenPx) ?? decade;
  ruler.textContent = length(um);
  ruler.style.width = `${um / umPerScreenPx}px`;
}

onMove(show);
watch(show, () => [ui.image]);
