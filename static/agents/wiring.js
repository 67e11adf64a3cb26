// A team's diagram on its own, outside any run.

import { data } from "../core/dom.js";
import { diagram } from "./diagram.js";

const container = document.getElementById("team-diagram");
diagram(container, data("team-wiring"), container.clientWidth > 700 ? "LR" : "TB")();
