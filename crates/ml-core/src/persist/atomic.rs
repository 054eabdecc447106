//! Replacing a file all at once.

use std::fs;
use std::io::{BufWriter, Write};
use std::path::Path;

use crate::{Error, Result};

/// Has `fill` write a temporary file beside `path`, syncs it, and renames it to `path`.
///
/// If anything fails, an earlier file is left whole. A symbolic link is followed, and an earlier file's
/// permissions are kept. A device or pipe cannot be replaced, so it is written directly.
pub fn write_atomically(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    write_atomically_with(path, |_| {}, fill)
}

/// As [`write_atomically`], telling `announce` the temporary file's path just before it is made, so that a program
/// can remove it when a signal ends the process.
#[doc(hidden)]
pub fn write_atomically_with(
    path: &Path,
    announce: impl Fn(&Path),
    fill: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let failed = |cause: std::io::Error| Error::io("write", path, &cause);
    let fill = |file: &fs::File| {
        let mut writer = BufWriter::new(file);
        fill(&mut writer)?;
        writer.flush().map_err(failed)
    };
    let earlier = fs::metadata(path).ok();
    if earlier.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return fill(&fs::OpenOptions::new().write(true).open(path).map_err(failed)?);
    }
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // `create_new` rather than tempfile's own opening, which would make the file private.
    let create = |name: &Path| {
        announce(name);
        fs::File::create_new(name)
    };
    let temporary = tempfile::Builder::new().make_in(folder, create).map_err(failed)?;
    if let Some(metadata) = earlier {
        temporary.as_file().set_permissions(metadata.permissions()).map_err(failed)?;
    }
    fill(temporary.as_file())?;
    temporary.as_file().sync_all().map_err(failed)?;
    temporary.persist(&target).map_err(|e| failed(e.error))?;
    Ok(())
}
