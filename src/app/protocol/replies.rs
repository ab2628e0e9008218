//! What we write in a conversation, and how one ends.

use std::io::{ErrorKind, Write};

use crate::base::error::{Error, Result};

/// Why a conversation ended early.
pub enum SessionEnd {
    /// The other side closed its end of the pipe, which is its way to leave.
    HungUp,
    Failed(Error),
}

impl From<Error> for SessionEnd {
    fn from(cause: Error) -> Self {
        Self::Failed(cause)
    }
}

pub fn ended_cleanly(session: Result<(), SessionEnd>) -> Result<()> {
    match session {
        Ok(()) | Err(SessionEnd::HungUp) => Ok(()),
        Err(SessionEnd::Failed(cause)) => Err(cause),
    }
}

/// Our side of a conversation.
pub struct Replies<'a>(pub &'a mut dyn Write);

impl Replies<'_> {
    pub fn send(&mut self, text: &str) -> Result<(), SessionEnd> {
        self.0.write_all(text.as_bytes()).and_then(|()| self.0.flush()).map_err(|cause| match cause.kind() {
            ErrorKind::BrokenPipe => SessionEnd::HungUp,
            _ => Error::failed(format!("cannot write to standard output: {cause}")).into(),
        })
    }
}
