//! Unpacks Debian testing's Godot, with software Vulkan and OpenGL, into a private folder.
//!
//! Its whole dependency closure comes along, C library included, so the host's own libraries are left alone.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use super::Engine;
use crate::files;
use crate::tools::{apt_get, install_packages};

const SUITE: &str = "forky";
const PROGRAMS: [&str; 2] = ["godot", "godot-template-release"];
const DRIVERS: [&str; 5] = ["mesa-vulkan-drivers", "libvulkan1", "libgl1-mesa-dri", "libglx-mesa0", "libgl1"];
const KEYRING: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";

pub fn is_host() -> bool {
    cfg!(target_arch = "x86_64")
        && fs::read_to_string("/etc/os-release")
            .is_ok_and(|release| release.lines().any(|line| line == "ID=debian"))
}

pub fn unpack(prefix: &Path) -> Result<Engine> {
    let (root, done) = (prefix.join("root"), prefix.join("unpacked-at"));
    let libraries = root.join("usr/lib/x86_64-linux-gnu");
    // The programs hold absolute paths, so a moved checkout unpacks again.
    if !fs::read(&done).is_ok_and(|place| place == prefix.as_os_str().as_encoded_bytes()) {
        eprintln!("Unpacking Debian's Godot into {}", prefix.display());
        install_packages(&[("patchelf", "patchelf")])?;
        files::remove(prefix)?;
        extract_packages(&prefix.join("apt"), &root, "amd64", &[&PROGRAMS[..], &DRIVERS].concat())?;
        relink(&root, &libraries)?;
        files::write(&done, prefix.as_os_str().as_encoded_bytes())?;
    }
    let [editor, template] = PROGRAMS.map(|program| root.join("usr/bin").join(program));
    let drivers = [
        ("VK_DRIVER_FILES", root.join("usr/share/vulkan/icd.d/lvp_icd.json")),
        ("LIBGL_DRIVERS_PATH", libraries.join("dri")),
    ];
    let environment = drivers.into_iter().filter(|(name, _)| std::env::var_os(name).is_none()).collect();
    Ok(Engine { editor, template: Some(template), environment })
}

/// The root of an arm64 system, for an emulator, and the release template in it.
pub fn unpack_arm64(prefix: &Path) -> Result<(PathBuf, PathBuf)> {
    let (root, partial) = (prefix.join("root"), prefix.join("partial"));
    if !root.is_dir() {
        eprintln!("Unpacking Debian's Godot for arm64 into {}", prefix.display());
        files::remove(prefix)?;
        extract_packages(&prefix.join("apt"), &partial, "arm64", &PROGRAMS[1..])?;
        // Programs name their loader as `/lib/...`, and the package that makes this link is never a dependency.
        let shell = Shell::new()?;
        cmd!(shell, "ln -sfT usr/lib {partial}/lib").quiet().run()?;
        fs::rename(partial, &root)?;
    }
    Ok((root.clone(), root.join("usr/bin").join(PROGRAMS[1])))
}

fn mirror(shell: &Shell) -> Result<String> {
    let known = || {
        anyhow::Ok(
            cmd!(shell, "apt-get indextargets --format '$(REPO_URI)' 'Label: Debian'")
                .read()?
                .lines()
                .min()
                .map(str::to_owned),
        )
    };
    if known()?.is_none() {
        apt_get(&["update"])?;
    }
    known()?.context("apt knows no Debian mirror")
}

fn extract_packages(apt: &Path, root: &Path, architecture: &str, packages: &[&str]) -> Result<()> {
    let shell = Shell::new()?;
    for folder in ["lists/partial", "cache/archives/partial", "none"] {
        shell.create_dir(apt.join(folder))?;
    }
    // With nothing counted as installed, apt downloads every dependency.
    files::write(&apt.join("status"), "")?;
    files::write(
        &apt.join("sources.list"),
        format!("deb [signed-by={KEYRING}] {} {SUITE} main\n", mirror(&shell)?),
    )?;
    let places = [
        ("State::Lists", "lists"),
        ("State::status", "status"),
        ("Cache", "cache"),
        ("Etc::SourceList", "sources.list"),
        ("Etc::SourceParts", "none"),
    ];
    let mut options: Vec<String> =
        places.iter().map(|(name, place)| format!("-oDir::{name}={}", apt.join(place).display())).collect();
    options.extend([
        "-qq".into(),
        "-oAcquire::Languages=none".into(),
        format!("-oAPT::Architecture={architecture}"),
        format!("-oAPT::Architectures::={architecture}"),
        format!("-oAPT::Sandbox::User={}", cmd!(shell, "id -un").read()?),
    ]);
    let options = &options;
    cmd!(shell, "apt-get {options...} update").quiet().run()?;
    cmd!(shell, "apt-get {options...} install --yes --download-only --no-install-recommends {packages...}")
        .quiet()
        .run()?;
    for package in shell
        .read_dir(apt.join("cache/archives"))?
        .iter()
        .filter(|file| file.extension() == Some("deb".as_ref()))
    {
        cmd!(shell, "dpkg -x {package} {root}").quiet().run()?;
    }
    files::remove(apt)
}

/// Points the programs at the unpacked loader and libraries.
fn relink(root: &Path, libraries: &Path) -> Result<()> {
    let shell = Shell::new()?;
    // A library's own search path would hide the program's from what that library loads.
    for library in
        shell.read_dir(libraries)?.iter().filter(|library| library.is_file() && !library.is_symlink())
    {
        let name = library.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with("libpulse") || name.starts_with("libLLVM") {
            cmd!(shell, "patchelf --remove-rpath {library}").quiet().run()?;
        }
    }
    let (loader, search) =
        (libraries.join("ld-linux-x86-64.so.2"), format!("{0}:{0}/pulseaudio", libraries.display()));
    for program in PROGRAMS.map(|program| root.join("usr/bin").join(program)) {
        cmd!(shell, "patchelf --set-interpreter {loader} --force-rpath --set-rpath {search} {program}")
            .quiet()
            .run()?;
    }
    Ok(())
}
