//! Messages that name settings as data, so that each way in can spell them as its users do.

use std::borrow::Cow;
use std::fmt;

/// Stands for a setting while a message is formatted. Users' text is [`printable`](super::printable) by then.
pub(crate) const SLOT: char = '\0';

/// An option of an operation, by the name of its request's field, such as `skip_opening`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting(Cow<'static, str>);

impl Setting {
    pub(crate) fn new(name: impl Into<Cow<'static, str>>) -> Self {
        Self(name.into())
    }

    /// As in a request, such as `skip_opening`.
    pub fn name(&self) -> &str {
        &self.0
    }

    /// As on the command line, such as `--skip-opening`.
    pub fn flag(&self) -> String {
        format!("--{}", self.0.replace('_', "-"))
    }
}

/// What an [`Error`](super::Error) says. It displays each setting as its flag.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Message(Vec<Part>);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Part {
    Text(String),
    Setting(Setting),
}

/// As `format!`, where each `{}` takes the name of a setting. Values are captured by name:
/// `message!("{} cannot be {every}", "every")`.
macro_rules! message {
    ($template:literal $(, $setting:expr)* $(,)?) => {
        $crate::base::error::Message::filled(
            &format!($template $(, { let _: &str = $setting; $crate::base::error::SLOT })*),
            &[$($setting),*],
        )
    };
}
pub(crate) use message;

impl Message {
    pub(crate) fn filled(text: &str, settings: &[&'static str]) -> Self {
        let mut pieces = text.splitn(settings.len() + 1, SLOT).map(|piece| Part::Text(piece.to_owned()));
        let mut parts: Vec<Part> = pieces.next().into_iter().collect();
        for (&name, piece) in settings.iter().zip(pieces) {
            parts.extend([Part::Setting(Setting::new(name)), piece]);
        }
        Self(parts)
    }

    /// This message, and then another.
    pub(crate) fn then(mut self, next: impl Into<Self>) -> Self {
        self.0.extend(next.into().0);
        self
    }

    /// The settings that it names, in order.
    pub fn settings(&self) -> impl Iterator<Item = &Setting> {
        self.0.iter().filter_map(|part| match part {
            Part::Setting(setting) => Some(setting),
            Part::Text(_) => None,
        })
    }

    /// Its text, with each setting as `spell` writes it.
    pub fn spelled(&self, spell: &dyn Fn(&Setting) -> String) -> String {
        let text = |part: &Part| match part {
            Part::Text(text) => text.clone(),
            Part::Setting(setting) => spell(setting),
        };
        self.0.iter().map(text).collect()
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.spelled(&Setting::flag))
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self(vec![Part::Text(text)])
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<Setting> for Message {
    fn from(setting: Setting) -> Self {
        Self(vec![Part::Setting(setting)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_is_spelled_anew_and_a_users_text_is_not() {
        let file = "--skip-opening";
        let message = message!("{} leaves nothing of {file}; lower {}", "skip_opening", "every");
        assert_eq!(message.to_string(), "--skip-opening leaves nothing of --skip-opening; lower --every");
        assert_eq!(
            message.spelled(&|setting| setting.name().into()),
            "skip_opening leaves nothing of --skip-opening; lower every"
        );
        assert_eq!(message.settings().map(Setting::name).collect::<Vec<_>>(), ["skip_opening", "every"]);
    }
}
