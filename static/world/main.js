import { $ } from "./widgets.js";
import { bar } from "./panels/bar.js";
import { controls } from "./panels/controls.js";
import { god } from "./panels/god.js";
import { history } from "./panels/history.js";
import { log } from "./panels/log.js";
import { market } from "./panels/market.js";
import { model } from "./panels/model.js";
import { pack } from "./panels/pack.js";
import { people } from "./panels/people.js";
import { profile } from "./panels/profile.js";
import { settings } from "./panels/settings.js";
import { ties } from "./panels/ties.js";
import { worlds } from "./panels/worlds.js";
import { Village } from "./village.js";

const village = new Village($("village"));
for (const panel of [bar, model, controls, people, profile, pack, market, ties, log, god, history, settings, worlds]) panel(village);
village.start();
