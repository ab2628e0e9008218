// A line of moves, a place in it, and the game that it left to try other moves. A study never changes.

const startsWith = (line, moves) => moves.every((move, turn) => move === line[turn]);

export const squares = (transcript) => transcript.match(/[a-h][1-8]/g) ?? [];

export class Study {
  // `board` is empty for the usual start, and `kept` is empty until there is a game to return to.
  constructor({ board = "", line = [], turn = line.length, kept = [] } = {}) {
    Object.assign(this, { board, line, turn, kept });
  }

  get played() {
    return this.line.slice(0, this.turn);
  }

  get nextMove() {
    return this.line[this.turn];
  }

  // The moves that the line shares with the kept game.
  get fork() {
    const turn = this.line.findIndex((move, turn) => move !== this.kept[turn]);
    return turn < 0 ? this.line.length : turn;
  }

  get isTrying() {
    return this.fork < this.kept.length;
  }

  // The moves of the game itself, whatever is being tried.
  get game() {
    return this.isTrying ? this.kept : this.line;
  }

  // The whole line, as the box of moves shows it.
  get text() {
    return `${this.board} ${this.line.join("")}`.trim();
  }

  at(turn) {
    return new Study({ ...this, turn: Math.min(Math.max(turn, 0), this.line.length) });
  }

  // The study in which `moves` were played from the start.
  after(moves) {
    const turn = moves.length;
    if (startsWith(this.line, moves)) return this.at(turn);
    if (startsWith(this.kept, moves)) return this.resumed().at(turn);
    const leavesTheGame = !this.isTrying && !startsWith(moves, this.line);
    return new Study({ ...this, line: moves, turn, kept: leavesTheGame ? this.line : this.kept });
  }

  resumed() {
    return new Study({ board: this.board, line: this.kept, turn: this.fork });
  }

  // As the parameters of a request.
  toQuery() {
    return { board: this.board, moves: this.line.join(""), game: this.isTrying ? this.kept.join("") : "" };
  }

  // As the parameters of a link.
  toLink() {
    const parts = { board: this.board, next: this.line.slice(this.turn).join(""), game: this.kept.join("") };
    return [["moves", this.played.join("")], ...Object.entries(parts).filter(([, text]) => text)];
  }
}
