// The server knows the rules and the values. This keeps a line of moves, and draws its answers.

const element = (id) => document.getElementById(id);
const main = document.querySelector("main");
const MENUS = ["rules", "player", "side", "values"];
const NO_OPPONENT = "none";

let catalogue;
// What the server said of the position on the board.
let view;
// The moves that led here, and then those that Redo would play.
let line = [];
// Counts the user's actions, so that the answer to an older one is dropped.
let latest = 0;

const game = () => catalogue.games.find(({ rules }) => rules === element("rules").value);
const usesLetters = () => game().letters[0] === "O";
const sideName = (side) => (usesLetters() ? game().letters : ["Black", "White"])[side === "black" ? 0 : 1];
const toMove = () => view.sides.at(-1);
const isComputers = (side) => side && element("player").value !== NO_OPPONENT && side !== element("side").value;

async function ask(path, parameters) {
  const response = await fetch(`/api/${path}?${new URLSearchParams(parameters)}`).catch(() => {
    throw new Error("The server does not answer. Is selfplay explore still running?");
  });
  const answer = await response.json().catch(() => ({ error: "That request is too long." }));
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

// Shows the position after `moves`. With `replies`, the computer then plays while it is its turn.
async function go(moves, { replies = false, forced = false } = {}) {
  const action = ++latest;
  const rules = element("rules").value;
  main.ariaBusy = true;
  element("error").hidden = true;
  try {
    for (let text = moves; ; forced = false) {
      const answer = await ask("view", { rules, moves: text, values: element("values").value });
      if (action !== latest) return;
      view = answer;
      if (!view.history.every((move, turn) => move === line[turn])) line = view.history;
      draw();
      if (!(toMove() && (forced || (replies && isComputers(toMove()))))) break;
      const player = element("player").value === NO_OPPONENT ? game().players[0] : element("player").value;
      const { move } = await ask("reply", { rules, moves: view.history.join(""), player });
      if (action !== latest) return;
      text = view.history.join("") + move;
    }
  } catch (error) {
    if (action !== latest) return;
    if (!view && moves) await go("");
    element("error").textContent = error.message;
    element("error").hidden = false;
  }
  main.ariaBusy = false;
}

function shown({ value, exact }) {
  const digits = exact || Math.abs(value) >= 9.95 ? 0 : 1;
  const size = Math.abs(value).toFixed(digits);
  return `${exact ? "=" : "≈"}${Number(size) === 0 ? "" : value > 0 ? "+" : "−"}${size}`;
}

function draw() {
  drawStatus();
  drawBoard();
  drawPlot();
  drawTree();
  element("transcript").value = view.history.join("");
  element("undo").ariaDisabled = view.history.length === 0;
  element("redo").ariaDisabled = view.history.length === line.length;
  element("reply").ariaDisabled = !toMove();
  element("copy").textContent = "Copy link";
  const settings = MENUS.map((id) => [id, element(id).value]);
  history.replaceState(null, "", `#${new URLSearchParams([["moves", view.history.join("")], ...settings])}`);
}

function drawStatus() {
  const count = (side) => view.cells.filter(({ owner }) => owner === side).length;
  const discs = game().rules.startsWith("othello") ? ` Black ${count("black")}, White ${count("white")}.` : "";
  const other = (side) => (side === "black" ? "white" : "black");
  // A side that moves twice running was passed to.
  const passed = [view.sides.length - 2, view.sides.length - 1].find(
    (turn) => turn > 0 && view.sides[turn] && view.sides[turn] === view.sides[turn - 1],
  );
  const pass = passed ? `${sideName(other(view.sides[passed]))} passed. ` : "";
  const winner = view.black_score > 0 ? "black" : "white";
  const result = view.black_score === 0 ? "Game over: a draw." : `Game over: ${sideName(winner)} wins.`;
  element("status").textContent = (toMove() ? `${pass}${sideName(toMove())} to move.` : result) + discs;
  element("key").textContent =
    `Values are for ${sideName("black")}: ≈ is a prediction, and = is exact. The best move has a thick ring.`;
}

function buildBoard() {
  const { size } = game();
  const label = (text) => Object.assign(document.createElement("span"), { textContent: text, ariaHidden: true });
  const columns = [..."abcdefgh"].slice(0, size);
  const rows = columns.map((_, row) => [
    label(row + 1),
    ...columns.map((column) => Object.assign(document.createElement("button"), { id: column + (row + 1), tabIndex: -1 })),
  ]);
  element("board").replaceChildren(label(""), ...columns.map(label), ...rows.flat());
  element("board").style.setProperty("--size", size);
  element("board").classList.toggle("letters", usesLetters());
}

// The square of the move that is best for the side to move, or of all that tie.
function bestMoves() {
  const forMover = (square) => view.moves[square].value * (toMove() === "black" ? 1 : -1);
  const best = Math.max(...Object.keys(view.moves).map(forMover));
  return Object.keys(view.moves).filter((square) => forMover(square) === best);
}

function drawBoard() {
  const best = bestMoves();
  const focused = document.activeElement.closest("#board button")?.id;
  for (const { square, owner } of view.cells) {
    const [button, worth] = [element(square), view.moves[square]];
    const marks = { legal: worth, exact: worth?.exact, best: best.includes(square), last: square === view.history.at(-1) };
    button.className = [owner, ...Object.keys(marks).filter((mark) => marks[mark])].join(" ");
    button.textContent = worth ? shown(worth).replace(/./, "$&\n") : owner && usesLetters() ? sideName(owner) : "";
    const state = worth ? `${worth.exact ? "exactly" : "about"} ${shown(worth).slice(1)}` : owner ? sideName(owner) : "empty";
    button.ariaLabel = `${square}, ${state}`;
    button.ariaDisabled = !worth;
    button.tabIndex = square === (focused ?? best[0] ?? "a1") ? 0 : -1;
  }
}

function drawPlot() {
  const reach = Math.ceil(Math.max(1, ...view.line.map(({ value }) => Math.abs(value))));
  const turns = Math.max(8, view.line.length - 1);
  const [x, y] = [(turn) => 40 + (470 * turn) / turns, (value) => 60 - (50 * value) / reach];
  const mark = ({ value, exact }, turn) =>
    exact
      ? `<rect x="${x(turn) - 3}" y="${y(value) - 3}" width="6" height="6"/>`
      : `<circle cx="${x(turn)}" cy="${y(value)}" r="2.5"/>`;
  const tick = (value) => `<text x="35" y="${y(value) + 4}" text-anchor="end">${value > 0 ? "+" : ""}${value}</text>`;
  element("plot").innerHTML = `
    <path class="axis" d="M40 10V110M40 60H510"/>${[reach, 0, -reach].map(tick).join("")}
    <text x="40" y="126">move 0</text><text x="510" y="126" text-anchor="end">move ${turns}</text>
    <text x="275" y="126" text-anchor="middle">○ predicted ■ exact</text>
    <polyline class="curve" points="${view.line.map(({ value }, turn) => `${x(turn)},${y(value)}`).join(" ")}"/>
    ${view.line.map(mark).join("")}`;
  element("plot").ariaLabel = `The value for ${sideName("black")} after each move, now ${shown(view.line.at(-1))}`;
}

function drawTree() {
  const tree = element("tree");
  tree.innerHTML = view.tree;
  tree.querySelectorAll(".node").forEach((node, index) => {
    node.dataset.moves = view.nodes[index].join("");
    if (node.dataset.moves !== view.history.join("")) return;
    const [box, frame] = [node.getBoundingClientRect(), tree.getBoundingClientRect()];
    tree.scrollBy(0, box.top - frame.top - (frame.height - box.height) / 2);
  });
}

// The moves to the parent, a child or a sibling, if there is one.
function neighbour(key) {
  const here = view.history;
  const siblings = view.nodes.filter((path) => path.length === here.length);
  const place = siblings.findIndex((path) => path.at(-1) === here.at(-1));
  const child = line[here.length] ?? bestMoves()[0];
  return {
    ArrowLeft: here.length > 0 && here.slice(0, -1),
    ArrowRight: child && [...here, child],
    ArrowUp: siblings[place - 1],
    ArrowDown: siblings[place + 1],
  }[key];
}

function moveFocus(button, key) {
  const [right, down] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[key];
  const next = element(String.fromCharCode(button.id.charCodeAt(0) + right, button.id.charCodeAt(1) + down));
  if (!next) return;
  [button.tabIndex, next.tabIndex] = [-1, 0];
  next.focus();
}

// Undo and Redo stop where the user chose a move, so that the computer's reply goes with it.
function undo() {
  const turn = view.sides.slice(0, -1).findLastIndex((side) => !isComputers(side));
  if (view.history.length > 0) go(view.history.slice(0, Math.max(turn, 0)).join(""));
}

async function redo() {
  while (view.history.length < line.length) {
    const turn = view.history.length + 1;
    await go(line.slice(0, turn).join(""));
    if (view.history.length !== turn || !isComputers(toMove())) break;
  }
}

function fill(id, options, wanted) {
  element(id).replaceChildren(...options.map(([value, text = value]) => new Option(text, value)));
  if (options.some(([value]) => value === wanted)) element(id).value = wanted;
}

function setUp(settings) {
  const named = (names) => names.map((name) => [name]);
  fill("rules", named(catalogue.games.map(({ rules }) => rules)), settings.get("rules") ?? catalogue.rules);
  fill("player", [...named(game().players), [NO_OPPONENT, "none: play both sides"]], settings.get("player"));
  fill("side", ["black", "white"].map((side) => [side, sideName(side)]), settings.get("side"));
  fill("values", named(game().values), settings.get("values"));
  buildBoard();
  [view, line] = [undefined, []];
  const moves = settings.get("moves") ?? "";
  go(moves, { replies: moves === "" });
}

function listen() {
  const here = () => view.history.join("");
  const on = (id, event, act) => element(id).addEventListener(event, (happened) => view && act(happened));
  on("board", "click", ({ target }) => {
    // While the computer thinks, the squares are its own.
    if (view.moves[target.id] && main.ariaBusy !== "true") go(here() + target.id, { replies: true });
  });
  on("tree", "click", ({ target }) => target.closest(".node") && go(target.closest(".node").dataset.moves));
  on("undo", "click", undo);
  on("redo", "click", redo);
  on("reply", "click", () => go(here(), { replies: true, forced: true }));
  on("restart", "click", () => go("", { replies: true }));
  on("copy", "click", async () => {
    const copied = await navigator.clipboard.writeText(location.href).then(() => true, () => false);
    element("copy").textContent = copied ? "Link copied" : "Copy the address above";
  });
  on("paste", "submit", (event) => {
    event.preventDefault();
    go(element("transcript").value);
  });
  on("player", "change", () => go(here(), { replies: true }));
  on("side", "change", () => go(here(), { replies: true }));
  on("values", "change", () => go(here()));
  element("rules").addEventListener("change", () => setUp(new Map([["rules", element("rules").value]])));
  addEventListener("hashchange", () => setUp(new URLSearchParams(location.hash.slice(1))));
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (!view || !key.startsWith("Arrow") || event.altKey || event.metaKey || target.matches("input, select")) return;
    event.preventDefault();
    if (target.matches("#board button")) moveFocus(target, key);
    else if (neighbour(key)) go(neighbour(key).join(""));
  });
}

catalogue = await ask("games", {});
listen();
setUp(new URLSearchParams(location.hash.slice(1)));
