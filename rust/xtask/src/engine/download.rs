//! Downloads official builds of Godot, checked against their published checksums.

use std::env::consts::{ARCH, OS};
use std::io::Cursor;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha512};

use crate::files;

pub const RELEASES: &str = "https://github.com/godotengine/godot/releases/download";
pub const VERSION: &str = "4.6.3";
const LARGEST_DOWNLOAD: u64 = 1 << 31;

/// This machine's archive, and the program in it.
fn names(version: &str) -> Result<(String, String)> {
    let name = |platform: &str| format!("Godot_v{version}-stable_{platform}");
    let (archive, program) = match (OS, ARCH) {
        ("linux", "x86_64") => (name("linux.x86_64"), name("linux.x86_64")),
        ("linux", "aarch64") => (name("linux.arm64"), name("linux.arm64")),
        ("windows", "x86_64") => (name("win64.exe"), name("win64.exe")),
        ("windows", "aarch64") => (name("windows_arm64.exe"), name("windows_arm64.exe")),
        ("macos", _) => (name("macos.universal"), "Godot.app/Contents/MacOS/Godot".into()),
        _ => bail!("there is no official Godot for {OS} on {ARCH}; set GODOT to one"),
    };
    Ok((archive + ".zip", program))
}

/// The editor in `folder`, which is first downloaded from `releases` if it is not there.
pub fn fetch(releases: &str, version: &str, folder: &Path) -> Result<PathBuf> {
    let (archive, program) = names(version)?;
    unpack(releases, version, &archive, &[&program], folder)
        .context("set GODOT to use a Godot that you have")?;
    Ok(folder.join(program))
}

/// The folder that holds the export templates with these `names`.
pub fn fetch_templates(releases: &str, version: &str, names: &[&str], folder: &Path) -> Result<PathBuf> {
    let entries: Vec<String> = names.iter().map(|name| format!("templates/{name}")).collect();
    unpack(releases, version, &format!("Godot_v{version}-stable_export_templates.tpz"), &entries, folder)
        .context("set GODOT_TEMPLATE to use an export template that you have")?;
    Ok(folder.join("templates"))
}

/// Downloads `archive` into `folder`, unless all of `needed` are there.
fn unpack(
    releases: &str,
    version: &str,
    archive: &str,
    needed: &[impl AsRef<Path>],
    folder: &Path,
) -> Result<()> {
    let is_whole = |folder: &Path| needed.iter().all(|file| folder.join(file).is_file());
    if is_whole(folder) {
        return Ok(());
    }
    let get = |file: &str| {
        let address = format!("{releases}/{version}-stable/{file}");
        eprintln!("Downloading {address}");
        let bytes = ureq::get(&address)
            .call()
            .and_then(|mut response| response.body_mut().with_config().limit(LARGEST_DOWNLOAD).read_to_vec());
        bytes.with_context(|| format!("downloading {address}"))
    };
    let sums = String::from_utf8(get("SHA512-SUMS.txt")?)?;
    let published = sums.lines().find_map(|line| line.strip_suffix(archive)?.split_whitespace().next());
    let published = published.with_context(|| format!("no checksum is published for {archive}"))?;
    let bytes = get(archive)?;
    ensure!(
        hex::encode(Sha512::digest(&bytes)) == published,
        "{archive} does not match its published checksum"
    );

    // Unpacked aside, so that an interrupted run leaves nothing that looks whole.
    let partial = folder.with_added_extension("partial");
    [&partial, folder].into_iter().try_for_each(files::remove)?;
    zip::ZipArchive::new(Cursor::new(bytes))?.extract(&partial)?;
    ensure!(is_whole(&partial), "{archive} does not hold {}", needed[0].as_ref().display());
    Ok(std::fs::rename(&partial, folder)?)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    /// Serves an archive with one program on loopback, with the checksum list that `sums` makes of the archive's name and digest.
    fn serve((archive, program): (String, String), sums: impl Fn(&str, &str) -> String) -> String {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        zip.start_file(program, zip::write::SimpleFileOptions::default().unix_permissions(0o755)).unwrap();
        zip.write_all(b"the engine").unwrap();
        let zip = zip.finish().unwrap().into_inner();
        let sums = sums(&archive, &hex::encode(Sha512::digest(&zip))).into_bytes();
        let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
        let address = format!("http://{}", server.server_addr());
        std::thread::spawn(move || {
            for request in server.incoming_requests().take(2) {
                let (status, body) = match request.url().strip_prefix("/4.9-stable/") {
                    Some("SHA512-SUMS.txt") => (200, sums.clone()),
                    Some(file) if file == archive => (200, zip.clone()),
                    _ => (404, Vec::new()),
                };
                request.respond(tiny_http::Response::from_data(body).with_status_code(status)).unwrap();
            }
        });
        address
    }

    #[test]
    fn a_matching_download_is_unpacked_once() {
        let (folder, server) = (
            tempfile::tempdir().unwrap(),
            serve(names("4.9").unwrap(), |name, sum| format!("00  other.zip\r\n{sum}  {name}\r\n")),
        );
        let program = fetch(&server, "4.9", &folder.path().join("4.9")).unwrap();
        assert_eq!(std::fs::read(&program).unwrap(), b"the engine");
        assert!(which::which(&program).is_ok(), "it is executable");
        assert_eq!(fetch(&server, "4.9", &folder.path().join("4.9")).unwrap(), program);
    }

    #[test]
    fn templates_come_out_of_the_one_archive() {
        let names = ("Godot_v4.9-stable_export_templates.tpz".into(), "templates/web.zip".into());
        let (folder, server) =
            (tempfile::tempdir().unwrap(), serve(names, |name, sum| format!("{sum}  {name}\n")));
        let templates = fetch_templates(&server, "4.9", &["web.zip"], &folder.path().join("4.9")).unwrap();
        assert_eq!(std::fs::read(templates.join("web.zip")).unwrap(), b"the engine");
    }

    #[test]
    fn a_wrong_or_missing_checksum_leaves_nothing() {
        let wrong = serve(names("4.9").unwrap(), |name, sum| format!("{}  {name}\n", sum.replace('a', "b")));
        let missing = serve(names("4.9").unwrap(), |_, sum| format!("{sum}  other.zip\n"));
        for (server, complaint) in [(wrong, "does not match"), (missing, "no checksum")] {
            let folder = tempfile::tempdir().unwrap();
            let error = fetch(&server, "4.9", &folder.path().join("4.9")).unwrap_err();
            assert!(format!("{error:#}").contains(complaint), "{error:#}");
            assert_eq!(folder.path().read_dir().unwrap().count(), 0);
        }
    }
}
