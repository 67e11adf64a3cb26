// Adding and editing characters, and importing profiles.

import { format } from "../../core/dom.js";
import { $, onSubmit } from "../widgets.js";

const TEXTS = ["name", "title", "backstory", "personality", "speech_style", "color", "look", "agent"];

export function profile(village) {
  const form = $("profile-form");
  let editing = null;
  const open = (values) => {
    editing = values?.npc_id;
    form.reset();
    $("profile-error").textContent = "";
    $("profile-remove").hidden = !values;
    if (values) {
      for (const key of TEXTS) form.elements[key].value = values[key];
      form.elements.color.value = values.color.replace(/^#(.)(.)(.)$/, "#$1$1$2$2$3$3");
      form.elements.goals.value = values.goals.join("\n");
    }
    $("profile-dialog").showModal();
  };
  $("add-character").onclick = () => open();
  $("sheet-edit").onclick = async () => {
    const character = await village.api(`characters/${village.scene.selected}`);
    if (character) open(character.profile);
  };
  $("profile-cancel").onclick = () => $("profile-dialog").close();
  $("profile-remove").onclick = async () => {
    if (!confirm(gettext("Remove this character from the village?"))) return;
    village.emit("select", null);
    if (await village.api(`characters/${editing}`, undefined, "DELETE")) $("profile-dialog").close();
  };
  onSubmit(form, async (values) => {
    const body = { ...values, goals: values.goals.split("\n").map((goal) => goal.trim()).filter(Boolean) };
    const [path, method] = editing ? [`npc_profiles/${editing}`, "PUT"] : ["characters", "POST"];
    if (await village.api(path, body, method, (text) => ($("profile-error").textContent = text))) $("profile-dialog").close();
  });
  $("import-profiles").onclick = () => $("profiles-file").click();
  $("profiles-file").onchange = async ({ target }) => {
    const reply = target.files[0] && (await village.api("npc_profiles/import", target.files[0]));
    if (reply) village.notify(format(gettext("Profiles updated: %(count)s"), { count: reply.updated.length }));
    target.value = "";
  };
}
