//! The server of `explore`. Its page is tested in a browser, from `tests/python`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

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
