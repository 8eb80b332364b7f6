//! Reads any bytes as a game master. The reader must not panic, and the tables it accepts must load.

#![no_main]

use evocp::pokemon::{Game, read_game_master};
use evocp_fuzz::SETTINGS;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // The reader derives every table before it counts the species, so a short input covers them.
    if let Ok(tables) = read_game_master(bytes) {
        Game::load_files(&tables.files, None, SETTINGS.prior.clone()).unwrap();
    }
});
