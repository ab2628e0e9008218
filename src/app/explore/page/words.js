// The page's sentences.

import { game, hasOpponent, isComputers, pieces, sideName } from "/menus.js";

const RULES = {
  discs: "",
  letters: "Three in a row wins. ",
  knights: "Take turns to put a knight on a square that no knight stands on or attacks. A player with no move loses. ",
};

const other = (side) => (side === "black" ? "white" : "black");
const size = (value, exact) => Math.abs(value).toFixed(exact || Math.abs(value) >= 9.95 ? 0 : 1);

function signed(value, exact) {
  const digits = size(value, exact);
  if (Number(digits) === 0) return digits;
  return (value > 0 ? "+" : "−") + digits;
}

export const shown = ({ value, exact }) => (exact ? "=" : "≈") + signed(value, exact);

export const key = () =>
  `${RULES[pieces()]}Values are for ${sideName("black")}: ≈ is an estimate, and = is exact. The best move has a thick outline.`;

export function placeholder() {
  if (game().rules === "othello") return "Paste moves such as f5d6c3, or a game in PGN, GGF or SGF";
  return `Paste moves, such as ${{ othello4: "b1c1", othello6: "c2d2" }[game().rules] ?? "b2a1"}`;
}

function whoseTurn(side, isThinking) {
  if (isThinking) return `The computer is thinking for ${sideName(side)}…`;
  if (isComputers(side)) return `${sideName(side)} to move: press “Computer's move”.`;
  return hasOpponent() ? `Your turn, as ${sideName(side)}.` : `${sideName(side)} to move.`;
}

// A side that moves twice running was passed to.
function pass({ sides, turn, line }) {
  const follows = (turn) => turn > 0 && sides[turn] === sides[turn - 1];
  if (follows(turn)) return `${sideName(other(sides[turn]))} has no move, and passes. `;
  if (follows(turn - 1)) return `${sideName(other(sides[turn - 1]))} passed before ${line[turn - 1]}. `;
  return "";
}

export function status(view, isThinking) {
  const count = (side) => view.cells.filter(({ owner }) => owner === side).length;
  const discs = pieces() === "discs" ? ` Black ${count("black")}, White ${count("white")}.` : "";
  const side = view.sides[view.turn];
  if (side) return pass(view) + whoseTurn(side, isThinking) + discs;
  if (view.black_score === 0) return `Game over: a draw.${discs}`;
  const value = view.graph[view.turn].value;
  const countsEmpties = discs && Math.abs(value) > Math.abs(view.black_score);
  const empties = countsEmpties ? ` Its value is ${signed(value, true)}, as the empty squares go to the winner.` : "";
  return `Game over: ${sideName(view.black_score > 0 ? "black" : "white")} wins.${discs}${empties}`;
}

// As the server's sentences have it.
export const loss = ({ loss, exact }) => loss.toFixed(exact ? 0 : 1);

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const progress = ({ left }) => (left > 0 ? `Analysing: ${counted(left, "move")} to go.` : "");

// As in "Ann 34–30 Bo, 1977". The empty squares go to the winner, as in a tournament.
export function gameTitle({ black, white, exact_score }, year) {
  const isOver = exact_score !== null;
  const between = isOver ? `${32 + exact_score / 2}–${32 - exact_score / 2}` : "against";
  return [`${black || "Black"} ${between} ${white || "White"}`, !isOver && "unfinished", year].filter(Boolean).join(", ");
}
