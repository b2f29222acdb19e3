// The last look before signing: the conclusion, its cautions, the names on the report, and the downloads.

import { icon } from "../icons.js";
import { conclusion } from "../panels/findings.js";
import { cautions } from "../panels/ranking.js";
import { identifierFields } from "../panels/record.js";
import { download } from "../session.js";
import { html } from "../vendor/lit-html.js";
import { frame } from "./frame.js";

const EXPORTS = [
  ["report.pdf", "PDF report", "With every correction, and lines to sign on"],
  ["report.html", "HTML report", "One file, which opens in any browser"],
  ["tables.zip", "Tables", "Objects, measurements, features and evidence as CSV"],
  ["training-data.zip", "Training data", "Images and corrected outlines, for xylokey segmenter train"],
];

const offer = ([name, title, about], place) => html`
  <button class="offer ${place ? "" : "primary"}" @click=${() => download(name)}>
    ${icon("download")}<span><b>${title}</b><small>${about}</small></span>
  </button>
`;

export const exportDialog = () =>
  frame(
    "Sign off and export",
    html`
      <div class="columns">
        <div>${conclusion()}${cautions(true)}${identifierFields()}</div>
        <div class="offers">${EXPORTS.map(offer)}</div>
      </div>
    `,
    "medium",
  );
