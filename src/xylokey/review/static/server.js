// Requests to the server, with its progress while they last and its failures as errors in plain words.

import { change, ui } from "./store.js";

const POLL_MS = 300;
const OFFLINE =
  "xylokey is not answering. Every change up to this one is saved. Start xylokey review again, and reopen the case.";

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** `body` is sent as JSON, unless it is a form. `fetch` cannot say how far an upload has come. */
export function request(url, { body, method = body ? "POST" : "GET", type = "json" } = {}) {
  return new Promise((resolve, reject) => {
    const call = new XMLHttpRequest();
    call.open(method, url);
    call.responseType = "blob";
    if (body instanceof FormData) {
      call.upload.onprogress = ({ loaded, total }) => change({ progress: ["Copying the files", loaded / total] });
    }
    call.onload = async () => {
      if (ui.offline) change({ offline: false });
      if (call.status !== 200) reject(new Refusal(await call.response.text(), call.status));
      else resolve(type === "json" ? new Response(call.response).json() : call.response);
    };
    call.onerror = () => {
      change({ offline: true });
      reject(new Refusal(OFFLINE, 0));
    };
    call.send(body instanceof FormData ? body : JSON.stringify(body));
  });
}

export async function withProgress(work) {
  let working = true;
  const poll = async () => {
    const { progress } = working ? await request("status").catch(() => ({})) : {};
    if (!working) return;
    if (progress) {
      const [what, done, total] = progress;
      change({ progress: total > 1 ? [`${what}: ${Math.min(done + 1, total)} of ${total}`, done / total || null] : [what] });
    }
    setTimeout(poll, POLL_MS);
  };
  setTimeout(poll, 2 * POLL_MS);
  try {
    return await work();
  } finally {
    working = false;
    change({ progress: null });
  }
}
