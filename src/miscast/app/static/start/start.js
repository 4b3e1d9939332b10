// Start: the choice of a study, the making of one, and where the open one stands.

import { styles } from "../shell/elements.js";
import { state } from "../shell/requests.js";
import { showHome } from "./home.js";
import { showImport } from "./import.js";
import { showOverview } from "./overview.js";
import { showPlan } from "./plan.js";
import { showSuite } from "./suite.js";
import { showWizard } from "./wizard.js";

await styles(import.meta.resolve("./start.css"));

const VIEWS = new Map(Object.entries({ home: showHome, folder: showWizard, suite: showSuite, import: showImport, plan: showPlan }));

export function show(main, params, signal) {
  main.classList.add("stack", "loose");
  return (VIEWS.get(params.get("view")) ?? (state.study ? showOverview : showHome))(main, params, signal);
}
