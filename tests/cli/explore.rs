//! The server of `explore`. Its page is tested in a browser, from `tests/python`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::time::Duration;

use serde_json::Value;

use crate::workspace::Workspace;

struct Server {
    child: Child,
    address: String,
    workspace: Workspace,
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

impl Server {
    fn start(options: &str) -> Self {
        let workspace = Workspace::with_copy_of("tests/fixtures/report-v1/models");
        let mut command = workspace.command(&format!("explore --port 0 {options}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let url = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let port = url.strip_prefix("http://127.0.0.1:").unwrap().trim_end_matches('/');
        Self { child, address: format!("127.0.0.1:{port}"), workspace }
    }

    /// The status and the body. `HERE` in the request stands for the server's address.
    fn send(&self, request: &str) -> (u16, String) {
        let (mut stream, mut response) = (TcpStream::connect(&self.address).unwrap(), Vec::new());
        stream.write_all(format!("{}\r\n\r\n", request.replace("HERE", &self.address)).as_bytes()).unwrap();
        // A request that was not read to its end is answered, and then reset.
        let _ = stream.read_to_end(&mut response);
        let response = String::from_utf8(response).unwrap();
        (response[9..12].parse().unwrap(), response.split_once("\r\n\r\n").unwrap().1.to_owned())
    }

    fn get(&self, path: &str) -> Value {
        let (status, body) = self.send(&format!("GET {path} HTTP/1.1\r\nHost: HERE\r\nOrigin: http://HERE"));
        assert_eq!(status, 200, "{path}: {body}");
        serde_json::from_str(&body).unwrap()
    }

    /// Asks until all is analysed.
    fn analysis(&self, query: &str) -> Value {
        let answers = std::iter::repeat_with(|| self.get(&format!("/api/analysis?{query}")));
        answers.take(100).find(|analysis| analysis["left"] == 0).unwrap()
    }

    /// The moves of each game in the text, or the error.
    fn paste(&self, rules: &str, text: &str) -> Result<Vec<String>, String> {
        let head =
            format!("POST /api/open?rules={rules} HTTP/1.1\r\nHost: HERE\r\nContent-Length: {}", text.len());
        let answer: Value = self.send(&format!("{head}\r\n\r\n{text}")).1.parse().unwrap();
        let games = answer["games"].as_array().ok_or_else(|| answer["error"].to_string())?;
        Ok(games.iter().map(|game| game["moves"].as_str().unwrap_or("faulty").to_owned()).collect())
    }
}

#[test]
fn a_view_has_the_values_of_predict_and_solve() {
    let server = Server::start("--model ridge.model --players nleast:depth=2");
    let view = server.get("/api/view?moves=1.+F5+d6");
    for (square, value) in
        server.workspace.json("predict ridge.model --moves f5d6")["moves"].as_object().unwrap()
    {
        assert_eq!(
            (&view["moves"][square]["value"], &view["moves"][square]["exact"]),
            (value, &false.into())
        );
    }
    let view = server.get("/api/view?rules=tictactoe&moves=b2b1");
    for (square, value) in server.workspace.json("solve --rules tictactoe --moves b2b1 --all-moves")["moves"]
        .as_object()
        .unwrap()
    {
        assert_eq!(
            (view["moves"][square]["value"].as_f64(), &view["moves"][square]["exact"]),
            (value.as_f64(), &true.into())
        );
    }
    let games = server.get("/api/games");
    assert_eq!(games["games"][0]["players"][0]["name"], "nleast:depth=2");
    for rules in games["games"].as_array().unwrap().iter().map(|game| game["rules"].as_str().unwrap()) {
        let reply = server.get(&format!("/api/reply?rules={rules}&player=search"));
        assert!(
            server.get(&format!("/api/view?rules={rules}"))["moves"][reply["move"].as_str().unwrap()]
                .is_object()
        );
    }
}

#[test]
fn a_bad_request_gets_a_clear_refusal_and_the_server_carries_on() {
    let server = Server::start("");
    let get = |path: &str| format!("GET {path} HTTP/1.1\r\nHost: HERE");
    for (request, status, expected) in [
        ("GET / HTTP/1.1\r\nHost: elsewhere.example".into(), 403, "Host"),
        ("GET / HTTP/1.1\r\nHost: localhost:1".into(), 403, "Host"),
        (get("/api/games") + "\r\nOrigin: http://elsewhere.example", 403, "Origin"),
        (get("/api/games") + "\r\nOrigin: null", 403, "Origin"),
        (get("/api/games") + "\r\nSec-Fetch-Site: cross-site", 403, "Origin"),
        (get("/api/reply?player=model:file=ridge.model"), 400, "unknown player"),
        (get("/api/reply?player=gtp:cmd=true"), 400, "unknown player"),
        (get("/api/reply?player=model:depth=16"), 400, "unknown player"),
        (get("/api/view?values=ridge.model"), 400, "unknown values"),
        (get("/api/view?depth=60"), 400, "unknown parameter"),
        (get("/api/view?rules=chess"), 400, "unknown game"),
        (get("/api/view?moves=f5d3"), 400, "move 2: d3 is not a legal move"),
        (get("/api/reply?moves=f5d6c5f6e7f4g5e6e3"), 400, "the game is over"),
        (get("/ridge.model"), 404, "no such page"),
        (get("/api/open"), 405, "only POST"),
        ("POST /api/open HTTP/1.1\r\nHost: HERE\r\nContent-Length: 9000000".into(), 413, "8 MB"),
        (get("/api/view?effort=99"), 400, "effort must be"),
        ("POST /api/view HTTP/1.1\r\nHost: HERE".into(), 405, "only GET"),
        (get("/") + "\r\nContent-Length: 9000000000", 413, "no body"),
        (get(&format!("/api/view?moves={}", "+".repeat(5000))), 414, "limit"),
        (get(&format!("/{}", "x".repeat(9000))), 400, ""),
        ("nonsense".into(), 400, ""),
    ] {
        let (found, body) = server.send(&request);
        assert!(found == status && body.contains(expected), "{request:.80}: {found} {body}");
    }
    assert_eq!(server.send(&get("/")).0, 200);
}

#[test]
fn the_page_has_the_analysis_of_analyse_and_its_board_agrees() {
    let server = Server::start("");
    let expected = server.workspace.json("analyse --moves f5d6c5");
    let analysis = server.analysis("moves=f5d6c5");
    for (turn, analysed) in expected["moves"].as_array().unwrap().iter().enumerate() {
        for (key, value) in analysed.as_object().unwrap() {
            assert_eq!(&analysis["moves"][turn][key], value, "{turn} {key}");
        }
        let view = server.get(&format!("/api/view?moves=f5d6c5&turn={turn}"));
        let sign = if analysed["side"] == "black" { 1.0 } else { -1.0 };
        let shown =
            |key: &str| sign * view["moves"][analysed[key].as_str().unwrap()]["value"].as_f64().unwrap();
        assert!(
            (shown("best") - shown("played") - analysed["loss"].as_f64().unwrap()).abs() < 1e-9,
            "{view}"
        );
        let mut values = view["moves"].as_object().unwrap().values();
        assert!(values.all(|other| sign * other["value"].as_f64().unwrap() <= shown("best")), "{view}");
    }

    // Trying another move leaves the game's own analysis as it is.
    let variation = server.analysis("moves=f5d6c3&game=f5d6c5");
    assert_eq!(variation["moves"].as_array().unwrap()[..2], analysis["moves"].as_array().unwrap()[..2]);
    assert!(variation["moves"][2]["played"] == "c3" && variation["conclusion"] == analysis["conclusion"]);
}

#[test]
fn a_pasted_game_reads_the_same_wherever_its_lines_break() {
    let server = Server::start("");
    for (rules, line, is_sound) in [
        ("othello", "f5 d6 c3 d3 c4 f4 f6 f3 e6 e7", true),
        ("othello", "f5 d6 c5 f6 e7 f4 g5 e6 e3", true),
        ("othello", "1.f5 d6 2.c3 d3 3.c4", true),
        ("othello", "37 43 18 19 26 29", true),
        ("othello", "f5 d6 c5 f6 e7 f4 gx e6 e3", false),
        ("othello", "f5 d6 c5 f6 e7 f4 g5 a1 e3", false),
        ("othello", "f5 d6 c3 d3 c4 f4 f6 oops e6 e7", false),
        ("tictactoe", "b2 a1 c3 a3", true),
    ] {
        let expected = server.paste(rules, line);
        let whole = expected.as_ref().is_ok_and(|games| games[0].len() == 2 * line.split(' ').count());
        assert!(whole == is_sound && expected.is_ok() == is_sound, "{line}: {expected:?}");
        let broken = line.match_indices(' ').map(|(at, _)| format!("{}\n{}", &line[..at], &line[at + 1..]));
        for text in broken.chain([line.replace(' ', "\r\n"), line.replace(' ', "\n\n")]) {
            assert_eq!(server.paste(rules, &text), expected, "{text:?}");
        }
    }
    assert_eq!(server.paste("othello", "f5d6 # Tiger\nc3d3").unwrap(), ["f5d6c3d3"]);
    assert_eq!(server.paste("othello", "f5d6c3\nf5f6e6").unwrap(), ["f5d6c3", "f5f6e6"]);
    assert_eq!(
        server.paste("othello", "f5d6c5f6e7f4g5e6e3\nf5d3").unwrap(),
        ["f5d6c5f6e7f4g5e6e3", "faulty"]
    );
}

#[test]
fn only_games_with_discs_offer_players_that_count_them() {
    let menus = Server::start("").get("/api/games");
    for game in menus["games"].as_array().unwrap() {
        let has_discs = game["rules"].as_str().unwrap().starts_with("othello");
        assert_eq!(game["players"].to_string().contains("discs"), has_discs, "{game}");
    }
}

#[test]
fn a_search_that_a_later_view_cancels_is_no_error() {
    let server = Server::start("");
    let view = |query: &str| server.send(&format!("GET /api/view?{query} HTTP/1.1\r\nHost: HERE"));
    let interrupted_search = || {
        std::thread::scope(|scope| {
            let deep = scope.spawn(|| view("moves=f5d6c3d3c4&effort=3"));
            while !deep.is_finished() {
                // A view that overtakes the search waits behind it, so the next must not wait for its answer.
                scope.spawn(|| view("rules=othello4&moves=b1c1"));
                std::thread::sleep(Duration::from_millis(50));
            }
            deep.join().unwrap()
        })
    };
    // On a busy machine, a search may end before any later view has arrived.
    let mut answers = std::iter::repeat_with(interrupted_search).take(10);
    assert_eq!(answers.find(|(status, _)| *status != 200), Some((204, String::new())));
}

#[cfg(unix)]
#[test]
fn an_outside_engine_is_started_once_for_a_whole_game() {
    let engine = format!("'{}' engine --protocol gtp --player search:depth=1", crate::workspace::BINARY);
    let server = Server::start("--players 'gtp:cmd=sh engine.sh'");
    server.workspace.write("engine.sh", format!("echo started >> starts; exec {engine}\n"));
    let mut moves = String::new();
    for _ in 0..12 {
        moves += server.get(&format!("/api/reply?moves={moves}"))["move"].as_str().unwrap();
    }
    assert_eq!(server.workspace.read("starts"), "started\n");
}
