import { el, fill } from "../shell/elements.js";
import { state } from "../shell/requests.js";

export function show(main) {
  fill(main, el("h1", {}, state.study?.name ?? "No study is open"));
}
