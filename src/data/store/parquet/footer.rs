//! Encodes a footer a row group at a time. As one `FileMetaData`, that of a huge export would take ten
//! times the memory of its bytes.

use polars_parquet_format::thrift::protocol::{
    TCompactOutputProtocol, TFieldIdentifier, TListIdentifier, TOutputProtocol, TStructIdentifier, TType,
};
use polars_parquet_format::{KeyValue, RowGroup, SchemaElement, thrift};

use super::format::MARKER;

type Protocol<'a> = TCompactOutputProtocol<&'a mut Vec<u8>>;

pub fn encode_footer(
    schema: Vec<SchemaElement>,
    rows: u64,
    groups: impl ExactSizeIterator<Item = RowGroup>,
) -> thrift::Result<Vec<u8>> {
    let marker = KeyValue { key: MARKER.into(), value: Some("1".into()) };
    let mut footer = Vec::new();
    let out = &mut TCompactOutputProtocol::new(&mut footer);
    out.write_struct_begin(&TStructIdentifier::new("FileMetaData"))?;
    out.write_field_begin(&TFieldIdentifier::new("version", TType::I32, 1))?;
    out.write_i32(1)?;
    out.write_field_begin(&TFieldIdentifier::new("schema", TType::List, 2))?;
    put_list(schema.into_iter(), SchemaElement::write_to_out_protocol, out)?;
    out.write_field_begin(&TFieldIdentifier::new("num_rows", TType::I64, 3))?;
    out.write_i64(rows.cast_signed())?;
    out.write_field_begin(&TFieldIdentifier::new("row_groups", TType::List, 4))?;
    put_list(groups, RowGroup::write_to_out_protocol, out)?;
    out.write_field_begin(&TFieldIdentifier::new("key_value_metadata", TType::List, 5))?;
    put_list([marker].into_iter(), KeyValue::write_to_out_protocol, out)?;
    out.write_field_begin(&TFieldIdentifier::new("created_by", TType::String, 6))?;
    out.write_string("selfplay")?;
    out.write_field_stop()?;
    out.write_struct_end()?;
    Ok(footer)
}

fn put_list<'a, T>(
    structs: impl ExactSizeIterator<Item = T>,
    put: fn(&T, &mut Protocol<'a>) -> thrift::Result<usize>,
    out: &mut Protocol<'a>,
) -> thrift::Result<()> {
    out.write_list_begin(&TListIdentifier::new(TType::Struct, structs.len().try_into()?))?;
    for item in structs {
        put(&item, out)?;
    }
    Ok(())
}
