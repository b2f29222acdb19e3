// The keyboard shortcuts.

import { COMMANDS } from "../commands.js";
import { html } from "../vendor/lit-html.js";
import { frame } from "./frame.js";

const WITHOUT_COMMAND = [
  { group: "Tools", keys: ["1–7"], label: "Layer to draw, or relabel" },
  { group: "Editing", keys: ["Shift+click"], label: "Add to the selection" },
  { group: "Editing", keys: ["Shift+drag"], label: "Select within a box" },
  { group: "View", keys: ["Alt+1–7"], label: "Hide a layer" },
  { group: "View", keys: ["Space+drag"], label: "Pan while drawing" },
];

export function helpDialog() {
  const groups = Map.groupBy([...Object.values(COMMANDS), ...WITHOUT_COMMAND], ({ group }) => group);
  const line = ({ label, keys }) => html`<div class="row"><span>${label}</span><kbd>${keys[0]}</kbd></div>`;
  const columns = [...groups].map(([group, commands]) => html`<section><h3>${group}</h3>${commands.map(line)}</section>`);
  return frame("Shortcuts", html`<div class="columns">${columns}</div>`, "medium");
}
