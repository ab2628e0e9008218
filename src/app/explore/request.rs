//! Which requests are answered, and what they ask.

use std::io::Read;

use oxhttp::model::header::{CONTENT_LENGTH, HOST, ORIGIN, TRANSFER_ENCODING};
use oxhttp::model::{Body, Method, Request, StatusCode};
use serde::Serialize;

use crate::base::error::{Error, unknown_name};

/// Far above the longest game, with its move numbers.
const QUERY_LIMIT: usize = 4096;
/// The one path that is sent a body.
pub const OPEN: &str = "/api/open";
/// It holds a few years of tournament games.
pub const BODY_LIMIT: u64 = 8 << 20;

/// It serialises to the body of the response.
#[derive(Serialize)]
pub struct Refusal {
    #[serde(skip)]
    pub status: StatusCode,
    error: String,
}

impl Refusal {
    pub fn new(status: StatusCode, cause: impl ToString) -> Self {
        Self { status, error: cause.to_string() }
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::Invalid(_) | Error::File { .. } => StatusCode::BAD_REQUEST,
            // A later request took its place, so nothing went wrong.
            Error::Cancelled => StatusCode::NO_CONTENT,
            _ => StatusCode::BAD_GATEWAY,
        };
        Self::new(status, error)
    }
}

/// Any site can make a browser call a loopback address, or point its own name at one.
pub fn admit(request: &Request<Body>, port: u16) -> Result<(), Refusal> {
    let refuse = |status, cause: &str| Err(Refusal::new(status, cause));
    let values = |name| request.headers().get_all(name).iter().map(|value| value.to_str().unwrap_or(""));
    let is_ours = |host: &str| {
        let (name, their_port) = host.rsplit_once(':').unwrap_or((host, "80"));
        ["127.0.0.1", "localhost"].contains(&name.to_lowercase().as_str()) && their_port == port.to_string()
    };
    let target = request.uri().authority().map_or("", |authority| authority.as_str());
    let is_for_us = is_ours(target) && values(HOST.as_str()).all(is_ours);
    let origin_is_ours =
        values(ORIGIN.as_str()).all(|origin| origin.strip_prefix("http://").is_some_and(is_ours));
    // Another site may link to the page, but not call what lies behind it.
    let is_cross_site = values("sec-fetch-site").any(|site| !["same-origin", "none"].contains(&site));
    let is_foreign_call = is_cross_site && request.uri().path() != "/";
    let has_body = values(CONTENT_LENGTH.as_str()).any(|length| length != "0")
        || request.headers().contains_key(TRANSFER_ENCODING);

    let method = if request.uri().path() == OPEN { Method::POST } else { Method::GET };

    if !is_for_us {
        refuse(StatusCode::FORBIDDEN, "the Host is not this server's address")
    } else if !origin_is_ours || is_foreign_call {
        refuse(StatusCode::FORBIDDEN, "the Origin is not this server's page")
    } else if request.method() != method {
        refuse(StatusCode::METHOD_NOT_ALLOWED, &format!("only {method} is served here"))
    } else if has_body && method == Method::GET {
        refuse(StatusCode::PAYLOAD_TOO_LARGE, "this request has no body")
    } else if request.uri().query().is_some_and(|query| query.len() > QUERY_LIMIT) {
        refuse(
            StatusCode::URI_TOO_LONG,
            &format!("the query is longer than the limit of {QUERY_LIMIT} bytes"),
        )
    } else {
        Ok(())
    }
}

/// The body of a request that was admitted.
pub fn body(request: &mut Request<Body>) -> Result<Vec<u8>, Refusal> {
    if request.body().len().is_none_or(|length| length > BODY_LIMIT) {
        let cause = format!("a file must come with its length, and be at most {} MB", BODY_LIMIT >> 20);
        return Err(Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, cause));
    }
    let mut bytes = Vec::new();
    request
        .body_mut()
        .read_to_end(&mut bytes)
        .map_err(|cause| Refusal::new(StatusCode::BAD_REQUEST, cause))?;
    Ok(bytes)
}

pub struct Query(Vec<(String, String)>);

impl Query {
    pub fn parse(text: &str, keys: &[&str]) -> Result<Self, Refusal> {
        let pairs: Vec<(String, String)> = form_urlencoded::parse(text.as_bytes()).into_owned().collect();
        match pairs.iter().find(|(key, _)| !keys.contains(&key.as_str())) {
            Some((key, _)) => Err(unknown_name("parameter", key, keys).into()),
            None => Ok(Self(pairs)),
        }
    }

    pub fn get(&self, wanted: &str) -> Option<&str> {
        self.0.iter().find(|(key, _)| key == wanted).map(|(_, value)| value.as_str())
    }

    pub fn number_up_to(&self, key: &str, most: usize) -> Result<Option<usize>, Error> {
        let number = |text: &str| text.parse().ok().filter(|&number| number <= most);
        let refusal = || Error::invalid(format!("{key} must be from 0 to {most}"));
        self.get(key).map(|text| number(text).ok_or_else(refusal)).transpose()
    }
}
