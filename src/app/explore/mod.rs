//! A page on which to play, to study a game and to browse the game tree, and its server.

mod analysis;
mod line;
mod menus;
mod open;
mod opponents;
mod paste;
mod request;
mod view;

use std::net::{Ipv4Addr, TcpListener};
use std::sync::mpsc::sync_channel;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

pub use menus::Menus;
use oxhttp::Server;
use oxhttp::model::header::{CONNECTION, CONTENT_TYPE};
use oxhttp::model::{Body, HeaderValue, Request, Response, StatusCode};
use serde::Serialize;

use self::analysis::Analyses;
use self::request::{Query, Refusal};
use crate::base::control::Control;
use crate::base::error::{Error, Result, message};
use crate::base::simd::Simd;

/// For the work of one request.
const TIME_LIMIT: Duration = Duration::from_secs(10);
/// Longer than a browser keeps a connection that it opened ahead of need.
const SILENCE_LIMIT: Duration = Duration::from_secs(75);
const MOST_CONNECTIONS: usize = 256;
/// Work that ran out of time counts among these until it has stopped.
const MOST_AT_WORK: usize = 32;
/// How often the server looks up to see whether it is cancelled.
const POLL: Duration = Duration::from_millis(100);

struct Site {
    menus: Arc<Menus>,
    analyses: Arc<Analyses>,
    port: u16,
    simd: Simd,
    threads: Arc<rayon::ThreadPool>,
    /// Cancels the latest search for deeper values.
    deepening: Mutex<Control>,
}

/// The body of a response.
struct Content {
    media_type: &'static str,
    text: String,
}

impl Content {
    fn json(value: &impl Serialize) -> Self {
        Self {
            media_type: "application/json",
            text: serde_json::to_string(value).expect("every key is text"),
        }
    }

    fn file(path: &str) -> Option<Self> {
        const SCRIPT: &str = "text/javascript; charset=utf-8";
        let (media_type, text) = match path {
            "/" => ("text/html; charset=utf-8", include_str!("page/index.html")),
            "/page.css" => ("text/css; charset=utf-8", include_str!("page/page.css")),
            "/page.js" => (SCRIPT, include_str!("page/page.js")),
            "/actions.js" => (SCRIPT, include_str!("page/actions.js")),
            "/board.js" => (SCRIPT, include_str!("page/board.js")),
            "/games.js" => (SCRIPT, include_str!("page/games.js")),
            "/graph.js" => (SCRIPT, include_str!("page/graph.js")),
            "/menus.js" => (SCRIPT, include_str!("page/menus.js")),
            "/moves.js" => (SCRIPT, include_str!("page/moves.js")),
            "/server.js" => (SCRIPT, include_str!("page/server.js")),
            "/study.js" => (SCRIPT, include_str!("page/study.js")),
            "/tree.js" => (SCRIPT, include_str!("page/tree.js")),
            "/words.js" => (SCRIPT, include_str!("page/words.js")),
            _ => return None,
        };
        Some(Self { media_type, text: text.to_owned() })
    }
}

/// The result of the `explore` command.
#[derive(Serialize)]
pub struct Serving {
    pub url: String,
}

/// Serves until it is cancelled, after which the process must exit. `announce` is given the page's
/// address once it can be opened.
pub fn serve(
    menus: Menus,
    port: u16,
    control: &Control,
    announce: impl FnOnce(&Serving) -> Result<()>,
) -> Result<()> {
    let failed = |cause: &dyn std::fmt::Display| {
        Error::Failed(message!("cannot serve on port {port}: {cause}; try {} 0", "port"))
    };
    // oxhttp does not say which port it was given, so a free one is found first.
    let address = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .and_then(|free| free.local_addr())
        .map_err(|cause| failed(&cause))?;
    let threads = rayon::ThreadPoolBuilder::new()
        .num_threads(rayon::current_num_threads())
        .build()
        .map_err(|cause| failed(&cause))?;
    let site = Site {
        menus: Arc::new(menus),
        analyses: Arc::default(),
        port: address.port(),
        simd: control.simd(),
        threads: Arc::new(threads),
        deepening: Mutex::default(),
    };
    let server = Server::new(move |request| site.respond(request))
        .bind(address)
        .with_global_timeout(SILENCE_LIMIT)
        .with_max_concurrent_connections(MOST_CONNECTIONS)
        .spawn()
        .map_err(|cause| failed(&cause))?;
    announce(&Serving { url: format!("http://{address}/") })?;

    let (sender, ended) = sync_channel(1);
    std::thread::spawn(move || sender.send(server.join()));
    loop {
        control.stop_if_cancelled()?;
        if let Ok(served) = ended.recv_timeout(POLL) {
            return served.map_err(|cause| failed(&cause));
        }
    }
}

impl Site {
    fn respond(&self, request: &mut Request<Body>) -> Response<Body> {
        let (status, content) = match request::admit(request, self.port).and_then(|()| self.route(request)) {
            Ok(content) => (StatusCode::OK, content),
            Err(refusal) => (refusal.status, Content::json(&refusal)),
        };
        // Otherwise oxhttp would read a body of any size, and keep the connection waiting.
        *request.body_mut() = Body::empty();
        request.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
        Response::builder()
            .status(status)
            .header(CONTENT_TYPE, content.media_type)
            .header(CONNECTION, "close")
            .header("content-security-policy", "default-src 'self'; img-src data:; frame-ancestors 'none'")
            .header("x-content-type-options", "nosniff")
            .header("cache-control", "no-store")
            .body(if status == StatusCode::NO_CONTENT { Body::empty() } else { content.text.into() })
            .expect("the headers are valid")
    }

    fn route(&self, request: &mut Request<Body>) -> Result<Content, Refusal> {
        let uri = request.uri().clone();
        let query = |keys| Query::parse(uri.query().unwrap_or(""), keys);
        let control = Control::default().with_simd(self.simd);
        match uri.path() {
            "/api/games" => query(&[]).map(|_| Content::json(&self.menus.entries())),
            "/api/view" => {
                let query = query(&["rules", "board", "moves", "game", "turn", "values", "effort"])?;
                self.stop_deepening(query.get("effort").map(|_| control.clone()));
                let threads = Arc::clone(&self.threads);
                let analyses = Arc::clone(&self.analyses);
                self.within_limits(control, move |menus, control| {
                    threads.install(|| view::view(menus, &analyses, &query, control))
                })
            }
            "/api/reply" => {
                let query = query(&["rules", "board", "moves", "player"])?;
                self.within_limits(control, move |menus, control| view::reply(menus, &query, control))
            }
            "/api/analysis" => {
                let analysis = self.analyses.of(&query(&["board", "moves", "game"])?)?;
                analysis.advance(self.simd);
                Ok(Content::json(&analysis.view()))
            }
            request::OPEN => {
                let query = query(&["rules", "file", "names"])?;
                let bytes = request::body(request)?;
                self.within_limits(control, move |menus, control| open::open(menus, &query, &bytes, control))
            }
            path => Content::file(path)
                .ok_or_else(|| Refusal::new(StatusCode::NOT_FOUND, "there is no such page")),
        }
    }

    /// Views share the threads, so a new one must not wait for the deeper values of an old one.
    fn stop_deepening(&self, next: Option<Control>) {
        let mut deepening = self.deepening.lock().unwrap_or_else(PoisonError::into_inner);
        deepening.cancel();
        *deepening = next.unwrap_or_default();
    }

    /// Does the work on a thread of its own, and cancels it when its time is up.
    fn within_limits<T: Serialize + Send + 'static>(
        &self,
        control: Control,
        work: impl FnOnce(&Menus, &Control) -> Result<T> + Send + 'static,
    ) -> Result<Content, Refusal> {
        let busy = || Refusal::new(StatusCode::TOO_MANY_REQUESTS, "the server is busy; try again");
        // The site holds the menus once, and so does each piece of work.
        let menus = Arc::clone(&self.menus);
        if Arc::strong_count(&menus) > 1 + MOST_AT_WORK {
            return Err(busy());
        }
        let canceller = control.clone();
        let (sender, receiver) = sync_channel(1);
        let worker = move || drop(sender.send(work(&menus, &control)));
        let worker = std::thread::Builder::new().spawn(worker).map_err(|_| busy())?;

        let Ok(answer) = receiver.recv_timeout(TIME_LIMIT) else {
            canceller.cancel();
            let too_slow = format!("that took over {} s; choose a quicker player", TIME_LIMIT.as_secs());
            return Err(Refusal::new(StatusCode::SERVICE_UNAVAILABLE, too_slow));
        };
        // An outside engine is free for the next request only once the thread that used it has ended.
        drop(worker.join());
        Ok(Content::json(&answer?))
    }
}
