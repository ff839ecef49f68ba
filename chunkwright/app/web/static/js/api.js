// Requests to the server. A refusal becomes an Error with the API's `detail` and the status.

import { askToken } from "./dialogs.js";
import { t } from "./language.js";
import { queryOf } from "./route.js";

const STATUS_LIFE = 60_000; // milliseconds

const statuses = new Map();
let signingIn = null;

/** The pieces of a path come from the address bar too, so each is encoded. */
export function address(pieces, query = {}) {
  const path = [pieces].flat().map(encodeURIComponent).join("/");
  return [`api/${path}`, queryOf(query)].filter(Boolean).join("?");
}

export function get(pieces, query, signal) {
  return request(address(pieces, query), { signal });
}

export function send(method, pieces, body, query) {
  const isForm = body instanceof FormData;
  return request(address(pieces, query), { method, ...(body && (isForm ? { body } : asJson(body))) });
}

/** The views share one answer for a while. Only the `whole` one has types and fields, and it is slow. */
export function storeStatus({ whole = false } = {}) {
  if (!(statuses.get(whole)?.until > Date.now())) {
    statuses.set(whole, { answer: get("status", { brief: !whole }), until: Date.now() + STATUS_LIFE });
    statuses.get(whole).answer.catch(forgetStatus);
  }
  return statuses.get(whole).answer;
}

export function forgetStatus() {
  statuses.clear();
}

async function request(url, options) {
  try {
    return await once(url, options);
  } catch (error) {
    if (error.status !== 401) throw error;
    const submit = (token) => once(address("session"), { method: "POST", ...asJson({ token }) });
    signingIn ??= askToken(submit).finally(() => (signingIn = null));
    if (!(await signingIn)) throw error;
    return once(url, options);
  }
}

async function once(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error(t("state.unreachable"));
  });
  const isJson = response.status !== 204 && response.headers.get("content-type")?.includes("json");
  const answer = isJson ? await response.json() : null;
  if (response.ok) return answer;
  const detail = answer?.detail ?? `${response.status} ${response.statusText}`;
  throw Object.assign(new Error(detail), { status: response.status });
}

function asJson(body) {
  return { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
}
