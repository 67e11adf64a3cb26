// Adding documents: dropped or chosen files, an address, or a text.

import { api } from "../core/api.js";
import { fill, format, guarded, h } from "../core/dom.js";
import { errorNotice, openDialog } from "./parts.js";

/** Each file under a dropped entry, with its path. Hidden files are left out. */
async function filesOf(entry) {
  if (/^(\.|~\$)/.test(entry.name)) return [];
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [{ file, id: entry.fullPath.slice(1) }];
  }
  const reader = entry.createReader();
  const found = [];
  for (;;) {
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!entries.length) return found;
    for (const inner of entries) found.push(...(await filesOf(inner)));
  }
}

const named = (files) => [...files].map((file) => ({ file, id: file.name }));

async function dropped(transfer) {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (!entries.length) return named(transfer.files);
  return (await Promise.all(entries.map(filesOf))).flat();
}

export function setUpAdding(route, changed) {
  const zone = document.getElementById("drop");
  const input = zone.querySelector("input");
  const uploading = document.getElementById("uploading");

  // One request for each file, so that a refusal costs only that file.
  async function upload(files) {
    const problems = [];
    for (const [done, { file, id }] of files.entries()) {
      const label = format(gettext("Uploading %(name)s"), { name: id });
      const bar = h("progress", { value: done, max: files.length, "aria-label": label });
      fill(uploading, h("p.r-row", bar, h("span.r-text", label)), problems);
      const form = new FormData();
      form.append("id", id.slice(-500));
      form.append("file", file);
      try {
        await api.post(`${route}/documents`, form);
      } catch (error) {
        problems.push(errorNotice({ message: `${id}: ${error.message}` }));
      }
      changed();
    }
    fill(uploading, problems);
  }

  input.onchange = guarded(async () => {
    const files = named(input.files);
    input.value = "";
    await upload(files);
  });
  zone.ondragover = (event) => {
    event.preventDefault();
    zone.classList.add("over");
  };
  zone.ondragleave = () => zone.classList.remove("over");
  zone.ondrop = guarded(async (event) => {
    zone.classList.remove("over");
    await upload(await dropped(event.dataTransfer));
  });

  const address = document.getElementById("address");
  address.onsubmit = guarded(async () => {
    await api.post(`${route}/documents`, { url: address.url.value });
    address.reset();
    changed();
  });
  document.getElementById("write").onclick = () => writeDocument(route, {}, changed);
}

/** A dialog for a new text, or for one that exists. */
export function writeDocument(route, { id, title = "", text = "", url = null }, changed) {
  const titleBox = h("input", { required: !id, maxlength: 200, value: title });
  const textBox = h("textarea", { required: true, rows: 14, value: text });
  const problem = h(".r-stack");
  const save = guarded(async () => {
    try {
      await api.post(`${route}/documents`, { id, url, title: titleBox.value, text: textBox.value });
    } catch (error) {
      return fill(problem, errorNotice(error));
    }
    dialog.close();
    changed();
  });
  const dialog = openDialog(
    id ? gettext("Edit the document") : gettext("Write a document"),
    h(
      "form.r-form",
      { onsubmit: save },
      h("label.r-field", gettext("Title"), titleBox),
      h("label.r-field", gettext("Text"), textBox, h("small", gettext("A line that begins with ## is a heading."))),
      problem,
      h(".r-row", h("button.r-button.primary", gettext("Save"))),
    ),
  );
  titleBox.focus();
}
