// Edits of outlines, and the selection that they act on.

import { step } from "./focus.js";
import { request } from "./server.js";
import { edit } from "./session.js";
import { change, ui, watch } from "./store.js";

export const select = (ids) => change({ selection: new Set(ids) });

export const gesture = (action, more) => ({ kind: "gesture", image: ui.image.key, action, ...more });

/** Whatever takes the place of the selected outlines is selected in turn. */
export async function editSelected(action, more) {
  const { selection, image } = ui;
  const state = await edit(gesture(action, { ids: [...selection], ...more }));
  if (state && ui.image.key === image.key && (ui.selection === selection || !ui.selection.size)) select(state.added);
}

/** Delete or accept. The page moves on at once, so that one can be judged after another. */
export async function judge(action) {
  const ids = [...ui.selection];
  const done = edit(gesture(action, { ids }));
  if (action === "delete") change({ leaving: new Set([...ui.leaving, ...ids]) });
  select([]);
  if (ui.focus) {
    const { objects, index } = ui.focus;
    const judged = ([number, id]) => number === ui.image.id && ids.includes(id);
    const before = objects.slice(0, index + 1).filter((each) => !judged(each)).length;
    change({ focus: { ...ui.focus, objects: objects.filter((each) => !judged(each)), index: before - 1 } });
    if (index >= 0 && judged(objects[index])) step(1);
  }
  await done;
  change({ leaving: new Set([...ui.leaving].filter((id) => !ids.includes(id))) });
}

watch(
  async () => {
    const { selection, image } = ui;
    const [id] = selection;
    if (ui.detail && (selection.size !== 1 || ui.detail.id !== id)) change({ detail: null });
    if (selection.size !== 1) return;
    const detail = await request(`images/${image.id}/outlines/${id}`).catch(() => null);
    if (ui.selection === selection) change({ detail });
  },
  () => [ui.selection, ui.case?.revision],
);
