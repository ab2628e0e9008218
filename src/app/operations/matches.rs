//! `matches`.
