//! The command line.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};
use clap::{Args, Parser, Subcommand};
use evocp::config::{
    Scope, Secret, Settings, SettingsBuilder, Token, detect_memory_bytes, token_file,
};
use evocp::pokemon::{SimulationError, SimulationOptions, read_game_master, simulate_evolutions};
use evocp::{app, server, telemetry};
use tokio::runtime::Runtime;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const SETTINGS_HELP: &str = "\
Settings come from, in increasing precedence: the built-in defaults, --config FILE, EVOCP_* variables, flags.
Any setting can be a variable: EVOCP_LISTEN, EVOCP_TOKEN, EVOCP_LIMITS__UPLOAD_BYTES.";

#[derive(Parser)]
#[command(version, about, after_help = SETTINGS_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    flags: SettingFlags,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the API (the default)
    Serve,
    /// Print simulated evolutions as CSV, to train on
    Simulate {
        /// The number of evolutions
        #[arg(long, value_name = "N")]
        rows: u64,
        /// The number of species to draw from
        #[arg(long, value_name = "K")]
        species: Option<usize>,
        /// The same seed gives the same rows
        #[arg(long, value_name = "S", default_value_t = 0)]
        seed: u64,
    },
    /// Convert a game master to a directory of tables, for the `tables` setting
    Tables {
        /// GAME_MASTER.json, plain or gzipped
        game_master: PathBuf,
        /// The directory to write, created if missing
        #[arg(long, value_name = "DIRECTORY")]
        output: PathBuf,
    },
    /// Exit with 0 if the service responds at its address
    Healthcheck,
    /// Copy the models, uploaded tables and observations, as one snapshot, to an empty database
    Copy {
        /// The destination: sqlite://FILE, which makes a backup, or postgres://HOST/DATABASE
        // Not parsed by clap, whose error would print the password.
        #[arg(long, value_name = "URL")]
        to: String,
    },
    /// Print the service's admin token (the last one, if the file has several), or edit the file
    Token {
        #[command(subcommand)]
        edit: Option<TokenEdit>,
    },
}

#[derive(Subcommand)]
enum TokenEdit {
    /// Append a new token to the token file, and print it
    Add {
        /// Identifies the token in the log
        name: String,
        /// What the token may do [default: everything]
        #[arg(long = "scope", value_name = "SCOPE", value_delimiter = ',')]
        scopes: Vec<Scope>,
    },
    /// Remove a token from the token file
    Remove { name: String },
}

// The token has no flag, because any user of a machine can see a command line.
#[derive(Args)]
struct SettingFlags {
    /// A TOML file of settings
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The address to bind, such as 0.0.0.0:8080
    #[arg(long, global = true, value_name = "ADDRESS")]
    listen: Option<String>,
    /// The model database: sqlite://FILE or postgres://HOST/DATABASE
    #[arg(long, global = true, value_name = "URL")]
    database_url: Option<String>,
    /// The file that holds the token, created if missing
    #[arg(long, global = true, value_name = "FILE")]
    token_file: Option<String>,
    /// error, warn, info, debug or trace
    #[arg(long, global = true, value_name = "LEVEL")]
    log_level: Option<String>,
    /// text or json
    #[arg(long, global = true, value_name = "FORMAT")]
    log_format: Option<String>,
}

impl SettingFlags {
    fn load_settings(self) -> anyhow::Result<Settings> {
        let mut builder = SettingsBuilder::new()?;
        if let Some(path) = &self.config {
            builder = builder.with_file(path)?;
        }
        builder = builder.with_environment(std::env::vars_os())?;
        for (key, value) in [
            ("listen", self.listen),
            ("database_url", self.database_url),
            ("token_file", self.token_file),
            ("log.level", self.log_level),
            ("log.format", self.log_format),
        ] {
            if let Some(value) = value {
                let flag = format!("--{}", key.replace(['.', '_'], "-"));
                builder = builder.with_value(key, &value, &flag);
            }
        }
        builder.with_memory(detect_memory_bytes()).build()
    }
}

fn main() -> ExitCode {
    match run_command(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("evocp: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run_command(cli: Cli) -> anyhow::Result<()> {
    let settings = cli.flags.load_settings()?;
    match cli.command.unwrap_or(Command::Serve) {
        Command::Serve => {
            telemetry::init_logging(settings.log)?;
            run_async(app::run_server(settings))
        }
        Command::Simulate {
            rows,
            species,
            seed,
        } => {
            match simulate_evolutions(
                &settings.load_game()?,
                SimulationOptions {
                    row_count: rows,
                    species_count: species,
                    seed,
                },
                io::stdout().lock(),
            ) {
                // A reader such as `head` closed the pipe.
                Err(SimulationError::Io(error)) if error.kind() == io::ErrorKind::BrokenPipe => {
                    Ok(())
                }
                result => Ok(result?),
            }
        }
        Command::Tables {
            game_master,
            output,
        } => write_tables(&game_master, &output),
        Command::Copy { to } => {
            telemetry::init_logging(settings.log)?;
            run_async(app::copy_models(&settings, &to))
        }
        Command::Healthcheck => run_async(server::check_health(&settings)),
        Command::Token { edit } => {
            telemetry::init_logging(settings.log)?;
            run_token_command(settings, edit)
        }
    }
}

fn run_token_command(settings: Settings, edit: Option<TokenEdit>) -> anyhow::Result<()> {
    let path = &settings.token_file;
    let context = || format!("cannot edit the token file {}", path.display());
    let secret = match (edit, settings.token) {
        (None, Some(secret)) => secret,
        (None, None) => token_file::read_admin_secret(path)?,
        (Some(_), Some(_)) => bail!("the token file is unused while `token` (EVOCP_TOKEN) is set"),
        (Some(TokenEdit::Add { name, scopes }), None) => {
            let token = Token::new(Secret::generate_random(), &name, scopes)?;
            token_file::add_token(path, &token).with_context(context)?;
            token.secret
        }
        (Some(TokenEdit::Remove { name }), None) => {
            return token_file::remove_token(path, &name).with_context(context);
        }
    };
    Ok(writeln!(io::stdout(), "{}", secret.expose_secret())?)
}

fn write_tables(game_master: &Path, output_directory: &Path) -> anyhow::Result<()> {
    let bytes = std::fs::read(game_master)
        .with_context(|| format!("cannot read {}", game_master.display()))?;
    let tables = read_game_master(&bytes)?;
    for skipped in &tables.skipped {
        eprintln!("evocp: skipped {}: {}", skipped.entry, skipped.reason);
    }
    tables
        .files
        .write_directory(output_directory)
        .with_context(|| format!("cannot write to {}", output_directory.display()))
}

fn run_async(future: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    let runtime = Runtime::new()?;
    let result = runtime.block_on(future);
    // Blocking work that outlived the shutdown timeout must not delay the exit.
    runtime.shutdown_background();
    result
}
