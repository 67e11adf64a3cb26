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

  /** The words for an icon that stands alone: a list's yes or no, or a button that the theme gives no label. */
  function labelFor(icon) {
    const name = icon.textContent.trim();
    const holder = icon.closest("a[href], button, [role=button], td [title]");
    if (holder?.textContent.trim() !== name || holder.hasAttribute("aria-label")) return "";
    return holder.title || { more_horiz: gettext("More actions"), search: gettext("Search") }[name] || name;
  }

  addEventListener("DOMContentLoaded", () => {
    for (const control of document.querySelectorAll(CLICKABLE)) {
      control.tabIndex = 0;
      control.setAttribute("role", "button");
      control.addEventListener("keydown", pressWithKey);
      // Its only text is the name of its icon.
      if (control.matches(SIDEBAR_SWITCH)) control.setAttribute("aria-label", gettext("Sidebar"));
    }
    for (const icon of document.querySelectorAll(".material-symbols-outlined:not([role], [aria-hidden])")) {
      const label = labelFor(icon);
      if (label) Object.assign(icon, { role: "img", ariaLabel: label });
      else icon.ariaHidden = "true";
    }
  });
}
