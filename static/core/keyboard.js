// On every page: the admin theme draws the sidebar's groups, a form's tabs, Filters and its menus as plain elements
// with a click handler. This puts them in the tab order, and has Enter and Space press them.
// It also keeps screen readers from reading out the theme's icons, each of which is its name in a special font.

{
  const CLICKABLE = "[x-on\\:click]:not(button, input, a[href], [tabindex], :empty, :has(a[href], button, input))";
  const SIDEBAR_SWITCH = "[x-on\\:click^=sidebar]";

  function pressWithKey(event) {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    event.currentTarget.click();
  }

  /** An icon stays if it is all that names its control. */
  function isDecoration(icon) {
    const control = icon.closest("a[href], button, [role=button]");
    if (!control) return true;
    if (control === icon) return false;
    return control.matches("[title], [aria-label]") || control.textContent.trim() !== icon.textContent.trim();
  }

  addEventListener("DOMContentLoaded", () => {
    for (const control of document.querySelectorAll(CLICKABLE)) {
      control.tabIndex = 0;
      control.setAttribute("role", "button");
      control.addEventListener("keydown", pressWithKey);
      // Its only text is the name of its icon.
      if (control.matches(SIDEBAR_SWITCH)) control.setAttribute("aria-label", gettext("Sidebar"));
    }
    for (const icon of document.querySelectorAll(".material-symbols-outlined")) {
      if (isDecoration(icon)) icon.setAttribute("aria-hidden", "true");
    }
  });
}
