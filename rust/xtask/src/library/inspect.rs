//! Checks that a library will load on players' machines, as far as its file tells.

use anyhow::{Result, ensure};
use object::read::macho::{FatArch, MachOFatFile32};
use object::{Architecture, Export, File, Object};
use regex_lite::Regex;

use super::Release;
use super::release::GLIBC_MINOR;

/// Mach-O puts an underscore before it.
const ENTRY: &str = "gdext_rust_init";
/// How the libraries start that every Windows 10 and every macOS has.
const WINDOWS_LIBRARIES: [&str; 7] =
    ["api-ms-win-", "kernel32", "ntdll", "bcryptprimitives", "userenv", "ws2_32", "advapi32"];
const MACOS_LIBRARIES: [&str; 2] = ["/usr/lib/", "/system/library/"];

pub fn check(release: Release, library: &[u8]) -> Result<()> {
    match release {
        Release::Linux | Release::LinuxArm64 => {
            let needed = newest_glibc(library)?;
            ensure!(needed <= GLIBC_MINOR, "it needs glibc 2.{needed}");
            check_symbols(library, &[""]).map(drop)
        }
        Release::Windows => check_symbols(library, &WINDOWS_LIBRARIES).map(drop),
        Release::Macos => {
            let halves = MachOFatFile32::parse(library)?.arches().iter();
            let found: Vec<_> = halves
                .map(|half| check_symbols(half.data(library)?, &MACOS_LIBRARIES))
                .collect::<Result<_>>()?;
            let has_both =
                [Architecture::X86_64, Architecture::Aarch64].iter().all(|wanted| found.contains(wanted));
            ensure!(has_both, "it holds only {found:?}");
            Ok(())
        }
        Release::Web { .. } => Ok(()),
    }
}

fn newest_glibc(library: &[u8]) -> Result<u32> {
    let (text, version) = (String::from_utf8_lossy(library), Regex::new(r"GLIBC_2\.(\d+)")?);
    Ok(version.captures_iter(&text).filter_map(|found| found[1].parse().ok()).max().unwrap_or(0))
}

/// It must export the entry point, and import only from libraries that start like one of `system`.
fn check_symbols(library: &[u8], system: &[&str]) -> Result<Architecture> {
    let file = File::parse(library)?;
    let is_entry = |export: Export| export.name().name().is_some_and(|name| name.ends_with(ENTRY.as_bytes()));
    ensure!(file.exports()?.flatten().any(is_entry), "it does not export {ENTRY}");
    for import in file.imports()? {
        let name = String::from_utf8_lossy(import?.library()).to_lowercase();
        ensure!(
            system.iter().any(|start| name.starts_with(start)),
            "it needs \"{name}\", which is no system library"
        );
    }
    Ok(file.architecture())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_newer_glibc_or_a_missing_entry_point_is_refused() {
        let error = |library: &[u8]| check(Release::Linux, library).unwrap_err().to_string();
        assert_eq!(error(b"\0GLIBC_2.34\0GLIBC_2.2.5\0"), "it needs glibc 2.34");
        let this_program = std::fs::read(std::env::current_exe().unwrap()).unwrap();
        assert!(check_symbols(&this_program, &[""]).unwrap_err().to_string().contains("does not export"));
    }
}
