//! An outside program and its arguments, split as a POSIX shell would, except for Windows paths.

#[derive(Clone, Debug)]
pub struct EngineCommand {
    pub program: String,
    pub arguments: Vec<String>,
}

impl EngineCommand {
    /// `None` unless `text` has a word, and closes its quotes.
    pub fn split(text: &str) -> Option<Self> {
        let mut words = shlex::split(&escape_path_separators(text))?.into_iter();
        Some(Self { program: words.next()?, arguments: words.collect() })
    }
}

/// Doubles each backslash that comes before a name, as in `C:\Edax`, since there is nothing there
/// to escape. The two that start a network path, as in `\\server`, are kept too.
fn escape_path_separators(text: &str) -> String {
    let starts_name = |rest: &str| rest.starts_with(|c: char| c.is_alphanumeric() || matches!(c, '.' | '_'));
    let mut escaped = String::new();
    let mut open_quote = None;
    let mut rest = text.chars();
    while let Some(letter) = rest.next() {
        let at_word_start =
            escaped.chars().next_back().is_none_or(|last| last.is_whitespace() || last == '"');
        escaped.push(letter);
        match letter {
            '\'' | '"' if open_quote == Some(letter) => open_quote = None,
            '\'' | '"' if open_quote.is_none() => open_quote = Some(letter),
            '\\' if open_quote != Some('\'') => {
                let is_network_path =
                    at_word_start && rest.as_str().strip_prefix('\\').is_some_and(starts_name);
                if is_network_path || starts_name(rest.as_str()) {
                    escaped.push('\\');
                } else {
                    escaped.extend(rest.next());
                }
            }
            _ => {}
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backslash_is_kept_in_a_path_and_escapes_elsewhere() {
        for (text, expected) in [
            (
                r"C:\Edax\edax.exe -eval .\data\_eval.dat",
                &[r"C:\Edax\edax.exe", "-eval", r".\data\_eval.dat"][..],
            ),
            (r#""C:\Program Files\Édax\4.exe" 'D:\a b\'"#, &[r"C:\Program Files\Édax\4.exe", r"D:\a b\"]),
            (r"\\server\share\edax.exe ..\..\x", &[r"\\server\share\edax.exe", r"..\..\x"]),
            (r"C:\\Edax\\edax.exe", &[r"C:\Edax\edax.exe"]),
            (r#"my\ engine it\'s "say \"a\" \$b""#, &["my engine", "it's", r#"say "a" $b"#]),
        ] {
            let EngineCommand { program, arguments } = EngineCommand::split(text).unwrap();
            assert_eq!([vec![program], arguments].concat(), expected, "{text}");
        }
    }
}
