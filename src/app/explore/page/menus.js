// The four menus, and what follows from the choices made in them.

export const element = (id) => document.getElementById(id);
export const MENUS = ["rules", "player", "side", "values"];
const NO_OPPONENT = "none";

let offered;

export const chosen = (menu) => element(menu).value;
export const game = () => offered.games.find(({ rules }) => rules === chosen("rules"));
export const hasOpponent = () => chosen("player") !== NO_OPPONENT;
export const isComputers = (side) => Boolean(side) && hasOpponent() && side !== chosen("side");
export const computer = () => (hasOpponent() ? chosen("player") : game().players[0].name);

// What stands on the board: "discs", "letters" or "knights".
export function pieces() {
  if (game().rules.startsWith("knights")) return "knights";
  return game().letters[0] === "O" ? "letters" : "discs";
}

export function sideName(side) {
  const [black, white] = pieces() === "letters" ? game().letters : ["Black", "White"];
  return side === "black" ? black : white;
}

function opponents() {
  const strongestFirst = game().players.toSorted((a, b) => (b.elo ?? Infinity) - (a.elo ?? Infinity) || 0);
  const entry = ({ name, title, elo }) => ({ value: name, text: elo === null ? title : `${title} (${elo} Elo)` });
  return [...strongestFirst.map(entry), { value: NO_OPPONENT, text: "None: play both sides" }];
}

// Fills the menus and makes the choices of `settings`. It returns a complaint for each that is not on offer.
export function fillMenus(answer, settings) {
  offered = answer;
  const complaints = [];
  const plain = (value) => ({ value, text: value });
  const fill = (menu, entries, usual) => {
    const wanted = settings.get(menu) ?? usual;
    const isOffered = entries.some(({ value }) => value === wanted);
    element(menu).replaceChildren(...entries.map(({ value, text }) => new Option(text, value)));
    element(menu).value = isOffered ? wanted : usual;
    if (!isOffered) complaints.push(`The link's ${menu} “${wanted}” is not on offer here, so “${usual}” is used.`);
  };
  fill("rules", offered.games.map(({ rules }) => plain(rules)), offered.rules);
  fill("player", opponents(), game().players[0].name);
  fill("side", ["black", "white"].map((side) => ({ value: side, text: sideName(side) })), "black");
  fill("values", game().values.map(plain), game().values[0]);
  return complaints;
}
