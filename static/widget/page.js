import { toast } from "../core/dom.js";

const snippet = document.getElementById("snippet");

document.getElementById("copy").onclick = async () => {
  getSelection().selectAllChildren(snippet); // where the clipboard is refused, it is left ready to copy by hand
  await navigator.clipboard?.writeText(snippet.textContent).then(() => toast(gettext("Copied."), "success"), () => {});
};
