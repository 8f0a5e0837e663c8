//! Opens the store when it is first needed, and creates it when it is first written.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fmt, fs, io, thread};

use rusqlite::{Connection, ErrorCode, OpenFlags, Transaction, TransactionBehavior};
use serde::Serialize;

use crate::project;

pub const FORMAT_VERSION: i32 = 1;
/// "RTCH", which tells our file from any other database.
const APPLICATION_ID: i32 = 0x5254_4348;
const PATIENCE: Duration = Duration::from_secs(30);

/// Lists read only `records`, so whatever may be large goes in `parts`.
const SCHEMA: &str = "
    CREATE TABLE records (
        seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, name TEXT NOT NULL,
        created_at TEXT NOT NULL, tags_json TEXT NOT NULL, body_json TEXT NOT NULL
    ) STRICT;
    CREATE INDEX records_by_kind ON records (kind);
    CREATE INDEX records_by_name ON records (kind, name);
    CREATE TABLE tags (
        seq INTEGER NOT NULL REFERENCES records ON DELETE CASCADE, tag TEXT NOT NULL, PRIMARY KEY (seq, tag)
    ) STRICT, WITHOUT ROWID;
    CREATE TABLE parts (
        seq INTEGER NOT NULL REFERENCES records ON DELETE CASCADE, name TEXT NOT NULL, content TEXT NOT NULL,
        PRIMARY KEY (seq, name)
    ) STRICT;
";

#[derive(Debug, Clone, PartialEq)]
pub enum Location {
    File(PathBuf),
    Memory,
}

impl From<PathBuf> for Location {
    fn from(path: PathBuf) -> Self {
        if path == Path::new(":memory:") { Self::Memory } else { Self::File(path) }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Memory => f.write_str(":memory:"),
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the store {location}: {cause}")]
pub struct Error {
    location: Location,
    cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Cause {
    #[error("it has format {0}, and this ratchet reads up to {FORMAT_VERSION}; upgrade ratchet")]
    Newer(i32),
    #[error("it is another program's database; name a different file with --db")]
    Foreign,
    #[error("{0}; fix that, or name a different file with --db")]
    Sqlite(#[from] rusqlite::Error),
    #[error("{0}; fix that, or name a different file with --db")]
    Io(#[from] io::Error),
    #[error("a record is damaged ({0}); restore the file from a backup")]
    Damaged(#[from] serde_json::Error),
}

#[derive(Debug, Serialize)]
pub struct Health {
    pub db_path: String,
    pub storage_mode: &'static str,
    pub exists: bool,
    pub wal: bool,
    pub format_version: i32,
}

pub struct Store {
    location: Location,
    /// With the identity of the file it was opened on.
    open: Option<(Connection, Option<(u64, u64)>)>,
}

impl Store {
    /// Touches nothing on disk.
    pub fn new(location: Location) -> Self {
        Self { location, open: None }
    }

    /// Runs `query` on one snapshot. A store that does not exist yet gives the default, and is not created.
    pub(super) fn read<T: Default>(
        &mut self,
        query: impl FnOnce(&Transaction<'_>) -> Result<T, Cause>,
    ) -> Result<T, Error> {
        let outcome = self.connect(false).and_then(|connection| {
            let Some(snapshot) = connection.map(Connection::transaction).transpose()? else { return Ok(T::default()) };
            if is_set_up(&snapshot)? { query(&snapshot) } else { Ok(T::default()) }
        });
        outcome.map_err(|cause| Error { location: self.location.clone(), cause })
    }

    /// Runs `change` in one transaction, which is on disk when this returns.
    pub(super) fn write<T>(&mut self, change: impl FnOnce(&Transaction<'_>) -> Result<T, Cause>) -> Result<T, Error> {
        let outcome = self.connect(true).and_then(|connection| {
            let connection = connection.ok_or_else(|| io::Error::from(io::ErrorKind::NotFound))?;
            if !is_set_up(connection)? {
                use_wal(connection)?;
            }
            // Taking the write lock at the start lets SQLite wait for it; an upgrade from a read would fail at once.
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            if !is_set_up(&transaction)? {
                transaction.execute_batch(SCHEMA)?;
                transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
                transaction.pragma_update(None, "user_version", FORMAT_VERSION)?;
            }
            let outcome = change(&transaction)?;
            transaction.commit()?;
            Ok(outcome)
        });
        outcome.map_err(|cause| Error { location: self.location.clone(), cause })
    }

    fn connect(&mut self, create: bool) -> Result<Option<&mut Connection>, Cause> {
        // A long-lived server would otherwise go on writing to a file that has been deleted or replaced.
        let identity = self.identity()?;
        self.open.take_if(|(_, opened)| *opened != identity);
        if self.open.is_none() && (create || identity.is_some()) {
            let connection = match &self.location {
                Location::Memory => Connection::open_in_memory()?,
                Location::File(path) => {
                    // An absolute path is never taken for a `file:` URI.
                    let path = std::path::absolute(path)?;
                    if identity.is_none() {
                        make_room(&path)?;
                    }
                    Connection::open_with_flags(path, OpenFlags::default())?
                }
            };
            connection.busy_timeout(PATIENCE)?;
            connection.execute_batch("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL")?;
            self.open = Some((connection, self.identity()?));
        }
        Ok(self.open.as_mut().map(|(connection, _)| connection))
    }

    fn identity(&self) -> io::Result<Option<(u64, u64)>> {
        let Location::File(path) = &self.location else { return Ok(None) };
        match fs::metadata(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            metadata => metadata.map(|metadata| Some((metadata.dev(), metadata.ino()))),
        }
    }

    pub fn health(&mut self) -> Result<Health, Error> {
        let journal: Option<String> =
            self.read(|snapshot| Ok(snapshot.pragma_query_value(None, "journal_mode", |row| row.get(0))?))?;
        Ok(Health {
            db_path: self.location.to_string(),
            storage_mode: if self.location == Location::Memory { "memory" } else { "file" },
            exists: journal.is_some(),
            wal: journal.as_deref() == Some("wal"),
            format_version: FORMAT_VERSION,
        })
    }
}

/// Creates the store's folder. The store holds users' rows, so in a project it is kept from git even without `init`.
fn make_room(store: &Path) -> io::Result<()> {
    store.parent().map(fs::create_dir_all).transpose()?;
    let ignore_file = store.with_file_name(".gitignore");
    if store.ends_with(project::METRICS_DB) && !ignore_file.exists() {
        fs::write(ignore_file, "/metrics.db*\n/.gitignore\n")?;
    }
    Ok(())
}

/// False for an empty database; an error for one that this binary must not touch.
fn is_set_up(connection: &Connection) -> Result<bool, Cause> {
    let query = "SELECT application_id, user_version, EXISTS (SELECT 1 FROM sqlite_schema)
                 FROM pragma_application_id, pragma_user_version";
    match connection.prepare_cached(query)?.query_row([], |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)))? {
        (0, 0, false) => Ok(false),
        (APPLICATION_ID, version, _) if version > FORMAT_VERSION => Err(Cause::Newer(version)),
        (APPLICATION_ID, ..) => Ok(true),
        _ => Err(Cause::Foreign),
    }
}

/// Changing the journal mode upgrades a read lock, for which SQLite does not wait.
fn use_wal(connection: &Connection) -> rusqlite::Result<()> {
    let start = Instant::now();
    loop {
        match connection.pragma_update_and_check(None, "journal_mode", "WAL", |_| Ok(())) {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) && start.elapsed() < PATIENCE => {
                thread::sleep(Duration::from_millis(5));
            }
            outcome => return outcome,
        }
    }
}
