//! Packs the addon for release.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::cmd;
use zip::write::SimpleFileOptions;

use crate::files;
use crate::library::{self, Release};

/// Zips the addon with `releases` and this machine's library, and with any other platforms' that are in its `bin`.
pub fn pack(releases: &[Release]) -> Result<PathBuf> {
    let host = Release::of_linux_host();
    let releases: Vec<_> =
        releases.iter().copied().chain(host.filter(|host| !releases.contains(host))).collect();
    releases.iter().try_for_each(|release| release.set_up())?;
    if host.is_none() {
        library::build(None)?;
    }
    let mut contents = BTreeMap::from([("THIRD_PARTY_NOTICES.md".into(), notices()?.into_bytes())]);
    for file in files::list(&files::addon())? {
        contents.insert(file.clone(), fs::read(files::addon().join(file))?);
    }
    for release in releases {
        contents.insert(release.place()?, release.build()?);
    }

    let path = files::scratch("dist").join(format!("dissolve-{}.zip", env!("CARGO_PKG_VERSION")));
    files::write(&path, "")?;
    let mut zip = zip::ZipWriter::new(File::create(&path)?);
    for (name, bytes) in contents {
        zip.start_file_from_path(Path::new("addons/dissolve").join(name), SimpleFileOptions::default())?;
        zip.write_all(&bytes)?;
    }
    zip.finish()?;
    Ok(path)
}

/// Puts the addon from `zip` in the place of any that `project` has.
pub fn unpack(zip: &Path, project: &Path) -> Result<()> {
    files::remove(&project.join("addons/dissolve"))?;
    zip::ZipArchive::new(File::open(zip)?)?.extract(project)?;
    crate::project::list_extension(project)
}

/// The crates that are compiled into the library or bake its data, and their licence files.
fn notices() -> Result<String> {
    let shell = files::shell()?;
    let tree = cmd!(shell, "cargo tree --package dissolve --edges normal,build --target all --prefix none")
        .read()?;
    let used: BTreeSet<(&str, &str)> = tree
        .lines()
        .filter_map(|line| line.split(' ').next().zip(line.split(' ').nth(1)?.strip_prefix('v')))
        .collect();
    let metadata = files::cargo_metadata()?;

    let mut notices = String::from(
        "# Third-party notices\n\nDissolve is built with these Rust crates. The source of each is published under its name and version, and at its repository.\n\n| Crate | Version | Licence | Repository |\n|---|---|---|---|\n",
    );
    let mut texts = BTreeMap::<String, Vec<&str>>::new();
    for package in metadata["packages"].as_array().context("cargo lists no packages")? {
        let [name, version, licence, repository, manifest] =
            ["name", "version", "license", "repository", "manifest_path"]
                .map(|key| package[key].as_str().unwrap_or_default());
        if package["source"].is_null() || !used.contains(&(name, version)) {
            continue;
        }
        notices += &format!("| {name} | {version} | {licence} | {repository} |\n");
        for file in shell.read_dir(Path::new(manifest).with_file_name(""))? {
            let file_name = file.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
            if file.is_file()
                && ["LICEN", "COPYING", "NOTICE"].iter().any(|start| file_name.starts_with(start))
            {
                texts.entry(fs::read_to_string(file)?.trim().to_owned()).or_default().push(name);
            }
        }
    }
    notices +=
        "\nThe crates under MPL-2.0 are unmodified; that licence is at <https://mozilla.org/MPL/2.0/>.\n";
    for (text, crates) in texts {
        notices += &format!("\n## {}\n\n````text\n{text}\n````\n", crates.join(", "));
    }
    Ok(notices)
}
