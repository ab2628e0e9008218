//! A page on which to play and to browse the game tree, and its server.

mod catalogue;
mod request;
mod view;

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::sync::mpsc::sync_channel;
use std::time::{Duration, Instant};

pub use catalogue::Catalogue;
use oxhttp::Server;
use oxhttp::model::header::{CONNECTION, CONTENT_TYPE};
use oxhttp::model::{Body, HeaderValue, Request, Response, StatusCode};
use serde_json::{Value, json};

use self::request::{Query, Refusal};
use crate::base::error::{Error, Result};

/// For the work of one request.
const TIME_LIMIT: Duration = Duration::from_secs(10);
/// Longer than a browser keeps a connection that it opened ahead of need.
const SILENCE_LIMIT: Duration = Duration::from_secs(75);
const MOST_CONNECTIONS: usize = 256;
/// Work that ran out of time may go on unseen, so it too counts among these.
const MOST_AT_WORK: usize = 32;

const FILES: [(&str, &str, &str); 3] = [
    ("/", "text/html; charset=utf-8", include_str!("page.html")),
    ("/page.css", "text/css; charset=utf-8", include_str!("page.css")),
    ("/page.js", "text/javascript; charset=utf-8", include_str!("page.js")),
];

struct Site {
    catalogue: Arc<Catalogue>,
    port: u16,
    threads: Arc<rayon::ThreadPool>,
}

/// Serves until the process ends. `announce` is given the page's address once it can be opened.
pub fn serve(catalogue: Catalogue, port: u16, announce: impl FnOnce(&str) -> Result<()>) -> Result<()> {
    let failed = |cause: &dyn std::fmt::Display| {
        Error::Failed(format!("cannot serve on port {port}: {cause}; try --port 0"))
    };
    // oxhttp does not say which port it was given, so a free one is found first.
    let address = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .and_then(|free| free.local_addr())
        .map_err(|cause| failed(&cause))?;
    let threads = rayon::ThreadPoolBuilder::new()
        .num_threads(rayon::current_num_threads())
        .build()
        .map_err(|cause| failed(&cause))?;
    let site = Site { catalogue: Arc::new(catalogue), port: address.port(), threads: Arc::new(threads) };
    let server = Server::new(move |request| site.respond(request))
        .bind(address)
        .with_global_timeout(SILENCE_LIMIT)
        .with_max_concurrent_connections(MOST_CONNECTIONS)
        .spawn()
        .map_err(|cause| failed(&cause))?;
    announce(&format!("http://{address}/"))?;
    server.join().map_err(|cause| failed(&cause))
}

impl Site {
    fn respond(&self, request: &mut Request<Body>) -> Response<Body> {
        let as_json = |status, json: Value| (status, "application/json", json.to_string());
        let file = FILES.iter().find(|file| file.0 == request.uri().path());
        let answer = request::admit(request, self.port).and_then(|()| match file {
            Some(&(_, kind, text)) => Ok((StatusCode::OK, kind, text.to_owned())),
            None => self.call(request).map(|json| as_json(StatusCode::OK, json)),
        });
        let (status, kind, body) =
            answer.unwrap_or_else(|Refusal(status, cause)| as_json(status, json!({ "error": cause })));
        // Otherwise oxhttp would read a body of any size, and keep the connection waiting.
        *request.body_mut() = Body::empty();
        request.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
        Response::builder()
            .status(status)
            .header(CONTENT_TYPE, kind)
            .header(CONNECTION, "close")
            .header("content-security-policy", "default-src 'self'; img-src data:; frame-ancestors 'none'")
            .header("x-content-type-options", "nosniff")
            .header("cache-control", "no-store")
            .body(body.into())
            .expect("the headers are valid")
    }

    fn call(&self, request: &Request<Body>) -> Result<Value, Refusal> {
        let query = |keys| Query::parse(request.uri().query().unwrap_or(""), keys);
        match request.uri().path() {
            "/api/games" => query(&[]).map(|_| self.catalogue.json()),
            "/api/view" => {
                let (query, threads) = (query(&["rules", "moves", "values"])?, Arc::clone(&self.threads));
                self.within_limits(move |catalogue, _| threads.install(|| view::view(catalogue, &query)))
            }
            "/api/reply" => {
                let query = query(&["rules", "moves", "player"])?;
                self.within_limits(move |catalogue, deadline| view::reply(catalogue, &query, deadline))
            }
            _ => Err(Refusal(StatusCode::NOT_FOUND, "there is no such page".into())),
        }
    }

    fn within_limits(
        &self,
        work: impl FnOnce(&Catalogue, Instant) -> Result<Value> + Send + 'static,
    ) -> Result<Value, Refusal> {
        let (catalogue, (sender, receiver)) = (Arc::clone(&self.catalogue), sync_channel(1));
        let deadline = Instant::now() + TIME_LIMIT;
        let is_started = Arc::strong_count(&catalogue) <= 1 + MOST_AT_WORK
            && std::thread::Builder::new()
                .spawn(move || drop(sender.send(work(&catalogue, deadline))))
                .is_ok();
        if !is_started {
            return Err(Refusal(StatusCode::TOO_MANY_REQUESTS, "the server is busy; try again".into()));
        }
        let too_slow = format!("that took over {} s; choose a quicker player", TIME_LIMIT.as_secs());
        Ok(receiver
            .recv_timeout(TIME_LIMIT)
            .map_err(|_| Refusal(StatusCode::SERVICE_UNAVAILABLE, too_slow))??)
    }
}
