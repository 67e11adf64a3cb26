// Why a turn went as it did.

import { turnDetails, turnSummary } from "../../journeys/inspector/turn.js";
import { folded } from "../forms/controls.js";

export function why(facts, turn) {
  const said = facts.events.find(({ kind, source }) => kind === "message" && source === "customer")?.data.text ?? "";
  const card = folded(turnSummary(said, turn?.metadata, facts.seconds), true, turnDetails(facts));
  card.classList.add("studio-box", "studio-why");
  return card;
}
