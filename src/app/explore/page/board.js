// The board, with a value on each legal move.

import { element, game, pieces, sideName } from "/menus.js";
import { shown } from "/words.js";

// The selector after the knight asks for a letter's shape, and not an emoji.
const KNIGHT = "♞\uFE0E";
const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export function buildBoard() {
  const { size } = game();
  const label = (text) => Object.assign(document.createElement("span"), { textContent: text, ariaHidden: true });
  const square = (id) => Object.assign(document.createElement("button"), { id, tabIndex: -1 });
  const columns = [..."abcdefgh"].slice(0, size);
  const rows = columns.map((_, row) => [label(row + 1), ...columns.map((column) => square(column + (row + 1)))]);
  element("board").replaceChildren(label(""), ...columns.map(label), ...rows.flat());
  element("board").style.setProperty("--size", size);
  element("board").className = pieces();
}

// The square of the move that is best for the side to move, or of all that tie.
export function bestMoves({ moves, sides, turn }) {
  const forMover = (square) => moves[square].value * (sides[turn] === "black" ? 1 : -1);
  const best = Math.max(...Object.keys(moves).map(forMover));
  return Object.keys(moves).filter((square) => forMover(square) === best);
}

function face(owner, worth) {
  if (worth) return { text: shown(worth).replace(/./, "$&\n"), state: `${worth.exact ? "exactly" : "about"} ${shown(worth).slice(1)}` };
  if (!owner) return { text: "", state: "empty" };
  return { text: { discs: "", letters: sideName(owner), knights: KNIGHT }[pieces()], state: sideName(owner) };
}

export function drawBoard(view) {
  const best = bestMoves(view);
  const focused = document.activeElement.closest("#board button")?.id;
  for (const { square, owner } of view.cells) {
    const button = element(square);
    const worth = view.moves[square];
    const marks = { legal: worth, exact: worth?.exact, best: best.includes(square), last: square === view.line[view.turn - 1] };
    const { text, state } = face(owner, worth);
    button.className = [owner, ...Object.keys(marks).filter((mark) => marks[mark])].join(" ");
    button.textContent = text;
    button.ariaLabel = `${square}, ${state}`;
    button.ariaDisabled = !worth;
    button.tabIndex = square === (focused ?? best[0] ?? "a1") ? 0 : -1;
  }
}

export function moveFocus(button, key) {
  const [right, down] = STEPS[key];
  const next = element(String.fromCharCode(button.id.charCodeAt(0) + right, button.id.charCodeAt(1) + down));
  if (!next) return;
  button.tabIndex = -1;
  next.tabIndex = 0;
  next.focus();
}
