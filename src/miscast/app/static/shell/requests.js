// Calls to the server. A failure throws a Refusal, which the shell shows unless the caller catches it.

export class Refusal extends Error {}

/** What the server last said of the workspace. `study` is null, or has a name, a folder and a key. */
export const state = { study: null };

/** The address of a route, as for an image's `src`. A list in the query repeats its name. */
export function address(path, query = {}) {
  const search = searchOf(query);
  return `api/${path}${search && "?"}${search}`;
}

export function searchOf(query) {
  if (query instanceof URLSearchParams) return query.toString();
  const pairs = Object.entries(query).flatMap(([name, values]) => [values ?? []].flat().map((value) => [name, value]));
  return new URLSearchParams(pairs).toString();
}

export const get = (path, query, signal) => call(address(path, query), { signal });
export const post = (path, body = {}, signal) => call(address(path), { method: "POST", body: JSON.stringify(body), signal });

async function call(url, options) {
  const headers = { "content-type": "application/json", ...(state.study && { "miscast-study": state.study.key }) };
  const reply = await fetch(url, { ...options, headers }).catch((error) => {
    if (error.name === "AbortError") throw error;
    throw new Refusal("miscast has stopped. Your work is saved: start it again with “miscast open”.");
  });
  const isJson = reply.headers.get("content-type")?.includes("json");
  if (reply.ok) return isJson ? reply.json() : null;
  if (isJson) throw new Refusal((await reply.json()).detail);
  if (reply.status < 500) throw new Refusal(await reply.text());
  throw new Refusal("Something went wrong inside miscast. The window where you started it has the details.");
}
