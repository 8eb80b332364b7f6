//! Detects that a SQLite database was deleted or replaced. SQLite would keep writing to it.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

/// The offset of `PRAGMA user_version` in the file header.
const GENERATION_OFFSET: u64 = 60;
/// A larger increase between two checks indicates another database.
const MAX_GENERATION_STEP: u32 = 1 << 20;

/// The device and inode of each file, and the generation in the database's header.
///
/// The generation starts at a random value and increases with each checkpoint. It identifies
/// contents that were overwritten in place, with another database or an older copy of this one.
pub(super) struct FileIdentity {
    inodes: [(PathBuf, Inode); 3],
    /// Closing any descriptor of the file releases this process's SQLite locks, so it stays open.
    header: Mutex<(File, u32)>,
}

type Inode = (u64, u64);

impl FileIdentity {
    /// `paths` are the database, its WAL and its WAL index.
    pub fn from_paths(paths: [PathBuf; 3]) -> io::Result<Self> {
        let mut file = File::open(&paths[0])?;
        let generation = read_generation(&mut file)?;
        let [database, wal, index] = paths.map(|path| read_inode(&path).map(|inode| (path, inode)));
        Ok(Self {
            inodes: [database?, wal?, index?],
            header: Mutex::new((file, generation)),
        })
    }

    /// Returns whether each path still refers to the file that is open.
    pub fn has_same_inodes(&self) -> bool {
        (self.inodes.iter())
            .all(|(path, inode)| read_inode(path).is_ok_and(|found| found == *inode))
    }

    /// Returns whether the open file's contents descend from those of the previous call.
    pub fn has_same_contents(&self) -> bool {
        let (file, previous) = &mut *self.header.lock();
        match read_generation(file) {
            // The header has 0 until the first checkpoint.
            Ok(found) if *previous == 0 || found.wrapping_sub(*previous) < MAX_GENERATION_STEP => {
                *previous = found;
                true
            }
            _ => false,
        }
    }
}

/// Returns the value of `PRAGMA user_version` that follows `generation`.
pub(super) fn advance_generation(generation: i32) -> i32 {
    match generation {
        0 => rand::random(),
        _ => generation.wrapping_add(1),
    }
}

fn read_generation(file: &mut File) -> io::Result<u32> {
    let mut bytes = [0; 4];
    file.seek(SeekFrom::Start(GENERATION_OFFSET))?;
    file.read_exact(&mut bytes)?;
    Ok(u32::from_be_bytes(bytes))
}

fn read_inode(path: &Path) -> io::Result<Inode> {
    cfg_select! {
        unix => {
            use std::os::unix::fs::MetadataExt;
            path.metadata().map(|metadata| (metadata.dev(), metadata.ino()))
        }
        // Windows does not delete or rename a file that SQLite has open.
        _ => { path.metadata().map(|_| (0, 0)) }
    }
}
