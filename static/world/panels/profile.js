// Adding and editing characters, and importing profiles.

import { $, format, onSubmit } from "../dom.js";

const TEXTS = ["name", "title", "backstory", "personality", "speech_style", "color", "look", "agent"];

export function profile(village) {
  const form = $("profile-form");
  let editing = null;
  const open = (values) => {
    editing = values?.npc_id;
    form.reset();
    $("profile-error").textContent = "";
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
  onSubmit(form, async (values) => {
    const body = { ...values, goals: values.goals.split("\n").map((goal) => goal.trim()).filter(Boolean) };
    if (await (editing ? village.api(`npc_profiles/${editing}`, body, "PUT") : village.api("characters", body))) $("profile-dialog").close();
    else $("profile-error").textContent = $("notice").textContent;
  });
  $("import-profiles").onclick = () => $("profiles-file").click();
  $("profiles-file").onchange = async ({ target }) => {
    const reply = target.files[0] && (await village.api("npc_profiles/import", target.files[0]));
    if (reply) village.notify(format(gettext("Profiles updated: %(count)s"), { count: reply.updated.length }));
    target.value = "";
  };
}
