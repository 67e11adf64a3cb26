// The admin theme has a `:has(…) *` rule for its lists' action bar. While that rule is loaded, each new node makes the
// browser restyle the whole page, which a large graph or a long log cannot afford. Pages with no such bar drop it.

function drop(holder) {
  for (const [index, rule] of [...Array.from(holder.cssRules ?? []).entries()].reverse()) {
    if (rule.selectorText?.includes("input.action-select:checked")) holder.deleteRule(index);
    else drop(rule);
  }
}

for (const sheet of document.styleSheets) if (sheet.href?.startsWith(location.origin)) drop(sheet);
