// On every page: a double-click, or an impatient second press, saves or starts one thing and not two.

{
  const SENDS = "form button:not([type=button]), input[type=submit], .r-button.primary";
  // A form whose reply is a download stays on the page, so it is not held back for ever.
  const HELD_MILLISECONDS = 20_000;
  let last = { values: "", at: 0 };

  function dropSecondClick(event) {
    if (event.detail < 2 || !event.target.closest?.(SENDS)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  function dropRepeat(event) {
    if (event.defaultPrevented || event.target.getAttribute("method")?.toLowerCase() !== "post") return;
    const values = String(new URLSearchParams(new FormData(event.target)));
    if (values === last.values && Date.now() - last.at < HELD_MILLISECONDS) event.preventDefault();
    else last = { values, at: Date.now() };
  }

  addEventListener("click", dropSecondClick, { capture: true });
  addEventListener("submit", dropRepeat);
}
