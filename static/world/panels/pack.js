// The player's goods, crafting, trading and what they have heard.

import { format, h } from "../../core/dom.js";
import { withPlurals } from "../plurals.js";
import { $, button, empty, goodName, lot, meter, offer, onSubmit, refill } from "../widgets.js";
import { goodIcon } from "../scene/goods.js";

const USABLE = ["potion", "bread", "tool", "rope"];

export function pack(village) {
  onSubmit($("barter"), ({ target_id, offer_item, offer_qty, request_item, request_qty }) => {
    const terms = { offer_item, offer_qty: Number(offer_qty), request_item, request_qty: Number(request_qty) };
    if (village.frame.player.proposals.some((proposal) => proposal.from === target_id)) village.act("counter_trade", { proposal_from: target_id, ...terms });
    else village.act("propose_trade", { target_id, ...terms });
  });
  village.on("frame", ({ player }) => $("tab-pack").toggleAttribute("data-waiting", player.proposals.length > 0));
  village.whileOpen("pack", (frame) => {
    const { player } = frame;
    refill($("pack-energy"), [player.energy, player.hungry], () => [
      gettext("Energy"), meter(player.energy, gettext("Energy")), h("b", player.energy), player.hungry && h("span.r-badge", gettext("Hungry")),
    ]);
    refill($("pack-goods"), player.inventory, () => Object.entries(player.inventory).map(([item, qty]) => slot(village, item, qty)));
    refill($("pack-recipes"), [frame.recipes, player.inventory], () => Object.entries(frame.recipes).map(([item, parts]) => recipe(village, item, parts)));
    refill($("pack-proposals"), player.proposals, () => player.proposals.map((terms) => proposal(village, terms)));
    refill($("pack-inbox"), player.inbox, () =>
      player.inbox.length ? player.inbox.toReversed().map((line) => h("li", h("time", line.match(/\d+/)[0]), h("span", withPlurals(line.replace(/^\[\d+\] /, ""))))) : h("li", empty(gettext("You have not heard anything yet."))),
    );
    const { elements } = $("barter");
    const near = frame.npcs.filter((npc) => village.distance(npc) <= Number($("barter").dataset.reach) || player.proposals.some(({ from }) => from === npc.id));
    offer(elements.target_id, near.length ? near.slice(0, 20).map((npc) => [npc.id, npc.name]) : [["", gettext("Nobody is near enough")]]);
    const goods = Object.keys(frame.market.prices).map((item) => [item, goodName(item)]);
    offer(elements.offer_item, [["gold", goodName("gold")], ...goods]);
    offer(elements.request_item, [...goods, ["gold", goodName("gold")]]);
    $("barter-send").disabled = !near.length;
  });
}

function slot(village, item, qty) {
  const use = item === "food" ? () => village.act("eat") : USABLE.includes(item) ? () => village.act("use_item", { use_item: item }) : null;
  const content = [goodIcon(item), h("b", qty), h("small", goodName(item))];
  if (!use || !qty) return h("div.village-slot", { "data-item": item, "data-none": !qty }, content);
  return h("button.village-slot", { "data-item": item, "data-key": item, onclick: use, title: format(gettext("Use %(item)s"), { item: goodName(item) }) }, content);
}

function recipe(village, item, parts) {
  const lacking = Object.entries(parts).some(([part, qty]) => (village.frame.player.inventory[part] ?? 0) < qty);
  return h("div.village-row",
    goodIcon(item), h("span.r-grow", goodName(item)), Object.entries(parts).map(([part, qty]) => lot(part, qty)),
    button(item, gettext("Craft"), () => village.act("craft", { craft_item: item }), { disabled: lacking, "aria-label": format(gettext("Craft %(item)s"), { item: goodName(item) }) }),
  );
}

function proposal(village, terms) {
  const answer = (action) => () => village.act(action, { proposal_from: terms.from });
  return h("div.village-why.village-row",
    h("b.r-grow", village.npc(terms.from)?.name), lot(terms.offer_item, terms.offer_qty), gettext("for"), lot(terms.request_item, terms.request_qty),
    button(`yes-${terms.from}`, gettext("Accept"), answer("accept_trade")), button(`no-${terms.from}`, gettext("Refuse"), answer("reject_trade")),
  );
}
