// The tree around the position, which the server draws.

import { element } from "/menus.js";

// With `centre`, it scrolls to the position.
export function drawTree(view, centre) {
  const tree = element("tree");
  // Replacing a node while it is pressed would lose the click.
  if (!centre && tree.matches(":active")) return;
  const here = view.line.slice(0, view.turn).join("");
  tree.innerHTML = view.tree;
  tree.querySelectorAll(".node").forEach((node, index) => {
    node.dataset.moves = view.nodes[index].join("");
    if (!centre || node.dataset.moves !== here) return;
    const box = node.getBoundingClientRect();
    const frame = tree.getBoundingClientRect();
    tree.scrollBy(box.left - frame.left - 16, box.top - frame.top - (frame.height - box.height) / 2);
  });
}

// The moves to the sibling `step` places below the position, if there is one.
export function sibling({ nodes, line, turn }, step) {
  const siblings = nodes.filter((path) => path.length === turn);
  return siblings[siblings.findIndex((path) => path.at(-1) === line[turn - 1]) + step];
}
