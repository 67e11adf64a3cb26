"""What does not fit a page's width."""

STICKING_OUT = """() => {
  const mayScroll = (element) => element.matches("pre, table, nav");
  const cutOff = (element) => {
    const box = element.getBoundingClientRect();
    if (!box.width || !element.checkVisibility({visibilityProperty: true})) return false;
    if (element.closest(".studio-sheet")) return false;
    for (let outer = element.parentElement; outer; outer = outer.parentElement) {
      if (mayScroll(outer) || getComputedStyle(outer).textOverflow === "ellipsis") return false;
      if (outer !== document.documentElement && getComputedStyle(outer).overflowX === "visible") continue;
      if (box.right > Math.min(outer.getBoundingClientRect().right, innerWidth) + 1) return true;
    }
    return false;
  };
  const isCovered = (button) => {
    const box = button.getBoundingClientRect();
    const found = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
    return found?.closest(".studio-findings:not([open])");
  };
  const found = [...document.querySelectorAll(".r-page *, dialog *")].filter(cutOff);
  found.push(...[...document.querySelectorAll(".studio-zoom button")].filter(isCovered));
  return found.map((element) => `${element.tagName}.${element.className}`);
}"""


def sticking_out(page):
    return page.evaluate(STICKING_OUT)
