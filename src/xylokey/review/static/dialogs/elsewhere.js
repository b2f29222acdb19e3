// Says what another window has changed. It must be closed first, so no click lands on a view that was not seen.

import { entry } from "../panels/record.js";
import { change } from "../store.js";
import { html } from "../vendor/lit-html.js";
import { frame } from "./frame.js";

export const elsewhereDialog = (entries) => () =>
  frame(
    "Changed in another window",
    html`
      <p class="muted">This page now shows the case as it stands.</p>
      <div class="scroller">${entries.toReversed().map(entry)}</div>
      <footer><button class="primary" @click=${() => change({ dialog: null })}>Continue</button></footer>
    `,
  );
