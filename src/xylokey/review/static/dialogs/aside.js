// Asks why an image is set aside, since the report must say.

import { edit } from "../session.js";
import { change, ui } from "../store.js";
import { html } from "../vendor/lit-html.js";
import { frame } from "./frame.js";

function submit(event) {
  event.preventDefault();
  edit({ kind: "set aside", image: ui.image.key, value: event.target.reason.value.trim() });
  change({ dialog: null });
}

export const asideDialog = () =>
  frame(
    `Set ${ui.image.label} aside`,
    html`
      <form @submit=${submit}>
        <p class="muted">It stays in the record and in the report, and counts for nothing.</p>
        <label>Reason<input name="reason" required pattern=".*\\S.*" autofocus placeholder="Out of focus" /></label>
        <footer><button class="primary">Set aside</button></footer>
      </form>
    `,
  );
