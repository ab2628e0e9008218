//! A report's CSV files, made from the same rows as its command's JSON.

use csv::{QuoteStyle, Reader, Writer, WriterBuilder};
use serde::Serialize;
use serde_json::Value;

use crate::base::files::csv_cell;
use crate::report::draw::{ReportFile, decimal};

/// More than any comparison needs.
const DECIMALS: usize = 9;

/// The column of a setting, which is written as it was given, and not to a fixed precision.
const PENALTY: &str = "penalty";

const FLAT: &str = "a row is a flat struct, and it is written to memory";

impl ReportFile {
    /// A CSV file with a column for each field of `R`.
    pub fn csv<'a, R: Serialize + Default + 'a>(name: &str, rows: impl IntoIterator<Item = &'a R>) -> Self {
        let columns = column_names::<R>();
        // `csv_cell` quotes, since the crate would leave bare a `;`, at which some spreadsheets split.
        let mut writer = WriterBuilder::new().quote_style(QuoteStyle::Never).from_writer(Vec::new());
        writer.write_record(&columns).expect(FLAT);
        for row in rows {
            let fields = serde_json::to_value(row).expect(FLAT);
            let cells = columns.iter().map(|column| cell(column, &fields[column]));
            writer.write_record(cells).expect(FLAT);
        }
        Self::new(name, writer.into_inner().expect(FLAT))
    }
}

/// The names of a row's fields, in order. A file with no rows has them too.
fn column_names<R: Serialize + Default>() -> Vec<String> {
    let mut writer = Writer::from_writer(Vec::new());
    writer.serialize(R::default()).expect(FLAT);
    let bytes = writer.into_inner().expect(FLAT);
    let mut reader = Reader::from_reader(bytes.as_slice());
    reader.headers().expect(FLAT).iter().map(str::to_owned).collect()
}

fn cell(column: &str, value: &Value) -> String {
    match (value, value.as_f64()) {
        (Value::Null, _) => String::new(),
        (Value::String(text), _) => csv_cell(text),
        (_, Some(number)) if column == PENALTY => number.to_string(),
        (_, Some(number)) if value.is_f64() => decimal(number, DECIMALS),
        _ => value.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Default, Serialize)]
    struct Example {
        name: &'static str,
        rows: u64,
        mae: Option<f64>,
        penalty: Option<f64>,
        kept: bool,
    }

    #[test]
    fn each_field_is_a_column_and_text_is_never_a_formula() {
        let rows = [
            Example { name: "=a;\"b\"", rows: 3, mae: Some(-2.5), penalty: Some(10.0), kept: true },
            Example::default(),
        ];
        let written = |rows: &[Example]| String::from_utf8(ReportFile::csv("a.csv", rows).bytes).unwrap();
        let header = "name,rows,mae,penalty,kept\n";
        assert_eq!(written(&[]), header);
        assert_eq!(written(&rows), format!("{header}\"'=a;\"\"b\"\"\",3,-2.500000000,10,true\n,0,,,false\n"));
    }
}
