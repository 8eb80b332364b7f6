//! Leave-one-out coverage of the 90% prediction interval on real evolutions.

use std::collections::BTreeMap;

use anyhow::Context;
use serde_json::json;

use crate::client::{Client, get_number};
use crate::dataset::LectureDataset;

/// Trains on 74 rows and predicts the 75th, for each row. Fails if the service rejects a request.
pub fn print_coverage(client: &Client, rows: &LectureDataset) -> anyhow::Result<()> {
    for preset in ["species", "proportional"] {
        let mut outcomes = BTreeMap::<&str, Vec<_>>::new();
        for held_out in 0..rows.all.len() {
            let mut data = rows.all.clone();
            let (row, species) = (data.remove(held_out), rows.all[held_out].get("species"));
            client.post_json(
                &format!("/train?preset={preset}&name=others"),
                &json!({"data": data}),
            )?;
            let response = client.post_json("/predict?model=others", &json!(row))?;
            let (low, high) = (
                get_number(&response, "/low")?,
                get_number(&response, "/high")?,
            );
            let actual: f64 = row.get("cp_new").context("no column `cp_new`")?.parse()?;
            for group in [species.context("no column `species`")?, "all"] {
                outcomes
                    .entry(group)
                    .or_default()
                    .push(((low..=high).contains(&actual), high - low));
            }
        }
        println!("\nLeave-one-out coverage of the 90% interval of `{preset}`");
        for (group, outcomes) in outcomes {
            let (row_count, covered) = (
                outcomes.len(),
                outcomes.iter().filter(|(covered, _)| *covered).count(),
            );
            let width = outcomes.iter().map(|(_, width)| width).sum::<f64>() / row_count as f64;
            println!(
                "{group:10}{covered:3} of {row_count:2}{:5.0}%   mean width {width:.0}",
                100.0 * covered as f64 / row_count as f64
            );
        }
    }
    Ok(())
}
