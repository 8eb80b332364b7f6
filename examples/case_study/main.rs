//! Replays Hung-yi Lee's regression case study through the HTTP API. `docs/lecture.md` explains it.

mod client;
mod coverage;
mod dataset;
mod lecture;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::Parser;

use self::client::Client;
use self::dataset::LectureDataset;

/// Replays the lecture, prints its metrics beside the service's, and writes the plots
#[derive(Parser)]
struct Arguments {
    /// pokemon.csv, from https://www.openintro.org/stat/data/?data=pokemon
    data: PathBuf,
    /// The output directory for the plots
    #[arg(long, default_value = "target/case_study")]
    plots: PathBuf,
}

fn main() -> anyhow::Result<()> {
    let Arguments { data, plots } = Arguments::parse();
    replay_lecture(&data, &plots)
}

/// Fails if a metric differs from the lecture's.
fn replay_lecture(data: &Path, plots: &Path) -> anyhow::Result<()> {
    let dataset =
        LectureDataset::read_csv(data).with_context(|| format!("cannot use {}", data.display()))?;
    let client = Client::start_server()?;
    let mismatch_count = lecture::compare_fits(&client, &dataset)?;
    lecture::print_descents(&client, &dataset)?;
    lecture::print_selections(&client, &dataset)?;
    coverage::print_coverage(&client, &dataset)?;

    fs::create_dir_all(plots)?;
    for (model, plot) in [
        ("species", "fit"),
        ("species", "residuals"),
        ("degrees", "candidates"),
        ("lecture-ridge", "lambda"),
        ("adagrad", "descent"),
    ] {
        fs::write(
            plots.join(format!("{plot}.svg")),
            client.fetch_plot(model, plot)?,
        )?;
    }
    println!("\nThe plots are in {}.", plots.display());
    ensure!(
        mismatch_count == 0,
        "{mismatch_count} metrics differ from the lecture's; `data` must be OpenIntro's unedited file"
    );
    Ok(())
}

#[test]
#[ignore = "needs EVOCP_TEST_REFERENCE"]
fn reproduces_lecture_metrics_and_writes_five_plots() -> anyhow::Result<()> {
    let (reference, plots) = (std::env::var("EVOCP_TEST_REFERENCE")?, tempfile::tempdir()?);
    replay_lecture(
        &Path::new(&reference).join("lecture/pokemon.csv"),
        plots.path(),
    )?;
    assert_eq!(fs::read_dir(&plots)?.count(), 5);
    Ok(())
}
