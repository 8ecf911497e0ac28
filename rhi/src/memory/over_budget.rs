//! The message for a request that is over budget.

use std::cmp::Reverse;

use crate::LedgerReport;

/// How many categories and assets are named.
const LARGEST: usize = 3;

pub(crate) fn describe(what: &str, asked: u64, limit: u64, by_driver: bool, ledger: &LedgerReport) -> String {
    let whose = if by_driver { "the driver's budget" } else { "the budget" };
    let accepted = ledger.live.saturating_sub(ledger.candidate);
    let [asked, limit, accepted, candidate, retiring, staging] =
        [asked, limit, accepted, ledger.candidate, ledger.retiring, ledger.staging].map(readable);
    let categories = ledger.by_category.iter().map(|(category, bytes)| (category.name().to_owned(), *bytes));
    let assets = ledger.by_asset.iter().map(|asset| (format!("\"{}\"", asset.name), asset.bytes));
    format!(
        "{what} needs {asked}, which does not fit in {whose} of {limit}: {accepted} is accepted, {candidate} \
         candidate, {retiring} retiring and {staging} staging{}{}",
        largest("categories", categories),
        largest("assets", assets),
    )
}

fn largest(kind: &str, holders: impl Iterator<Item = (String, u64)>) -> String {
    let mut holders: Vec<_> = holders.filter(|(_, bytes)| *bytes > 0).collect();
    holders.sort_by_key(|(_, bytes)| Reverse(*bytes));
    let named: Vec<_> =
        holders.iter().take(LARGEST).map(|(name, bytes)| format!("{name} {}", readable(*bytes))).collect();
    if named.is_empty() { String::new() } else { format!("; largest {kind}: {}", named.join(", ")) }
}

fn readable(bytes: u64) -> String {
    let unit = [("GiB", 1u64 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10)].into_iter().find(|(_, size)| bytes >= *size);
    unit.map_or_else(|| format!("{bytes} B"), |(name, size)| format!("{:.1} {name}", bytes as f64 / size as f64))
}
