// The few words that the page makes itself. Findings come worded from the server.

export const IDENTIFIERS = {
  case_number: "Case number",
  exhibit: "Exhibit",
  examiner: "Examiner",
  reviewer: "Reviewer",
  laboratory: "Laboratory",
};

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

export const rounded = (value, digits) => String(Number(value.toPrecision(digits)));

export const length = (um) => (um >= 1000 ? `${rounded(um / 1000, 3)} mm` : `${rounded(um, 3)} µm`);
