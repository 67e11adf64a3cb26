// Going to another world, and making one.

import { api } from "../../core/api.js";
import { $, onSubmit } from "../widgets.js";

export function worlds() {
  const dialog = $("world-dialog");
  $("worlds").onchange = ({ target }) => location.assign(target.value);
  $("new-world").onclick = () => dialog.showModal();
  $("world-cancel").onclick = () => dialog.close();
  onSubmit($("world-form"), async ({ name, language, side, seed }) => {
    const slug = name.trim().toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "") || `world-${seed}`;
    try {
      await api.post("worlds", { slug, name, language, seed: Number(seed), width: Number(side), height: Number(side) });
      location.assign(`/world/${encodeURIComponent(slug)}/`);
    } catch (error) {
      $("world-error").textContent = error.message;
    }
  });
}
