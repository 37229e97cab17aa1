//! Sets up the programs that tasks need, or says how to get them.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::files;

/// Installs on the host the Debian package of each `(program, package)` whose program is missing.
pub fn install_packages(needs: &[(&str, &str)]) -> Result<()> {
    let missing: Vec<&str> = needs
        .iter()
        .filter(|(program, _)| which::which(program).is_err())
        .map(|(_, package)| *package)
        .collect();
    if missing.is_empty() {
        return Ok(());
    }
    ensure!(which::which("apt-get").is_ok(), "please install {}", missing.join(" and "));
    apt_get(&["update"])?;
    apt_get(&[&["install", "--yes", "--no-install-recommends"], &missing[..]].concat())
}

pub fn apt_get(arguments: &[&str]) -> Result<()> {
    let shell = Shell::new()?;
    let as_root = if is_root()? { "env" } else { "sudo" };
    Ok(cmd!(shell, "{as_root} DEBIAN_FRONTEND=noninteractive apt-get -qq {arguments...}").run()?)
}

pub fn is_root() -> Result<bool> {
    let shell = Shell::new()?;
    Ok(cfg!(unix) && cmd!(shell, "id -u").read()? == "0")
}

/// The folder of programs of a private Python environment that holds `packages`.
pub fn python_programs(packages: &[&str]) -> Result<PathBuf> {
    let (shell, environment) =
        (files::shell()?, files::scratch("tools").join(packages[0].replace("==", "-")));
    let (programs, done) =
        (environment.join(if cfg!(windows) { "Scripts" } else { "bin" }), environment.join("installed"));
    // Its programs hold absolute paths, so a moved checkout installs again.
    let stamp = format!("{packages:?} at {}", environment.display());
    if shell.read_file(&done).ok().as_ref() != Some(&stamp) {
        let python = if cfg!(windows) { "python" } else { "python3" };
        cmd!(shell, "{python} -m venv --clear {environment}")
            .run()
            .with_context(|| format!("{} needs Python 3 with its venv module", packages[0]))?;
        cmd!(shell, "{programs}/python -m pip install --quiet --disable-pip-version-check {packages...}")
            .run()?;
        files::write(&done, stamp)?;
    }
    Ok(programs)
}

/// A shell in the checkout that has `cargo-zigbuild`, and Zig as `python -m ziglang`.
pub fn zig_shell() -> Result<Shell> {
    let (shell, programs) =
        (files::shell()?, python_programs(&["cargo-zigbuild==0.25.1", "ziglang==0.17.1"])?);
    let path = std::env::var_os("PATH").unwrap_or_default();
    shell.set_var("PATH", std::env::join_paths([programs].into_iter().chain(std::env::split_paths(&path)))?);
    Ok(shell)
}

/// Has rustup add the standard library of each of `triples` that the compiler lacks.
pub fn add_rust_targets(shell: &Shell, triples: &[&str]) -> Result<()> {
    for triple in triples {
        if !shell.path_exists(cmd!(shell, "rustc --print target-libdir --target {triple}").read()?) {
            cmd!(shell, "rustup target add {triple}")
                .run()
                .with_context(|| format!("please install Rust's standard library for {triple}"))?;
        }
    }
    Ok(())
}

/// A shell in the checkout that has Emscripten, and one fixed Rust with its unstable flags and its library's source.
pub fn web_shell() -> Result<Shell> {
    const RUST: &str = "1.100.1";
    which::which("emcc").context(
        "the web needs Emscripten 4, with `emcc` on the path: see https://emscripten.org/docs/getting_started/downloads.html",
    )?;
    let shell = files::shell()?;
    if cmd!(shell, "rustc --version").read()?.split(' ').nth(1) != Some(RUST) {
        cmd!(shell, "rustup toolchain install {RUST} --profile minimal --no-self-update")
            .run()
            .with_context(|| format!("the web needs Rust {RUST}"))?;
        shell.set_var("RUSTUP_TOOLCHAIN", RUST);
    }
    if !shell.path_exists(cmd!(shell, "rustc --print sysroot").read()? + "/lib/rustlib/src") {
        cmd!(shell, "rustup component add rust-src").run().context("the web needs Rust's own source")?;
    }
    shell.set_var("RUSTC_BOOTSTRAP", "1");
    Ok(shell)
}
