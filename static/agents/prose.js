// Enough of Markdown to make a model's text readable: headings, lists, code and bold. Nothing becomes a link or an image.

import { h } from "../core/dom.js";

const inline = (text) =>
  text.split(/(`[^`\n]+`|\*\*[^*\n]+\*\*)/).map((piece, index) => {
    if (index % 2 === 0) return piece;
    return piece[0] === "`" ? h("code", piece.slice(1, -1)) : h("strong", piece.slice(2, -2));
  });

function line(text) {
  const heading = text.match(/^#{1,6}\s+(.*)/);
  if (heading) return h("h4", inline(heading[1]));
  const item = text.match(/^(\s*)([-*+]|\d{1,3}[.)])\s+(.*)/);
  if (!item) return h("p", inline(text));
  const element = h("p.team-item", h("span", /\d/.test(item[2]) ? item[2] : "•"), h("span", inline(item[3])));
  element.style.marginInlineStart = `${Math.min(item[1].length, 12) * 0.4}em`;
  return element;
}

export function prose(text) {
  const blocks = [];
  let fence = "";
  for (const each of text.split(/\r?\n/)) {
    const mark = each.match(/^\s*(`{3,}|~{3,})/)?.[1];
    if (!fence && mark) {
      fence = mark;
      blocks.push(h("pre.r-pre", { tabindex: 0 }));
    } else if (fence && mark?.startsWith(fence) && each.trim() === mark) fence = "";
    else if (fence) blocks.at(-1).append(`${each}\n`);
    else if (each.trim()) blocks.push(line(each));
  }
  return blocks;
}
