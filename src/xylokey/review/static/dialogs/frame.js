// What every dialog has round it.

import { closeButton } from "../panels/parts.js";
import { html } from "../vendor/lit-html.js";

export const frame = (title, body, size = "") => html`
  <div class="frame ${size}">
    <h2>${title}${closeButton("Close", { dialog: null })}</h2>
    ${body}
  </div>
`;
