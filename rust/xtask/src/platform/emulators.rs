//! Commands that run another platform's programs.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};
use xshell::cmd;

use crate::session::Session;
use crate::{engine, files, tools};

/// Wine, as Windows 10 in a prefix of its own.
pub fn wine(session: &Session) -> Result<Command> {
    tools::install_packages(&[
        ("wine", "wine"),
        ("wine", "wine64"),
        ("wine", "libgl1"),
        ("wine", "libgl1-mesa-dri"),
    ])?;
    let prefix = files::scratch("wine");
    let wine = || {
        let mut wine = session.on_display("wine");
        // Wine would otherwise offer to download .NET and a browser engine.
        wine.env("WINEPREFIX", &prefix).env("WINEDEBUG", "-all").env("WINEDLLOVERRIDES", "mscoree,mshtml=");
        wine
    };
    // Rust's standard library takes its random numbers from this, which Wine has had only since version 8.16.
    let random = prefix.join("drive_c/windows/system32/bcryptprimitives.dll");
    if !random.is_file() {
        ensure!(
            wine().args(["winecfg", "-v", "win10"]).output()?.status.success(),
            "Wine could not set itself up"
        );
    }
    if !random.is_file() {
        let (shell, source) = (tools::zig_shell()?, prefix.join("random.c"));
        let code = "int SystemFunction036(void *, unsigned);\n\
            __declspec(dllexport) int ProcessPrng(void *bytes, unsigned count) { return SystemFunction036(bytes, count) & 255; }";
        files::write(&source, code)?;
        cmd!(shell, "python -m ziglang cc -target x86_64-windows-gnu -shared -O2 {source} -o {random}")
            .run()?;
    }
    Ok(wine())
}

/// qemu-user, with an arm64 C library.
pub fn qemu() -> Result<Command> {
    tools::install_packages(&[("qemu-aarch64", "qemu-user")])?;
    let root =
        engine::debian_arm64()?.map_or_else(|| PathBuf::from("/usr/aarch64-linux-gnu"), |(root, _)| root);
    if !root.is_dir() {
        tools::apt_get(&["install", "--yes", "libc6-arm64-cross", "libgcc-s1-arm64-cross"])?;
    }
    let mut qemu = Command::new("qemu-aarch64");
    // The default model has pointer authentication, which is very slow to emulate.
    qemu.args(["-cpu", "cortex-a72", "-L"]).arg(root);
    Ok(qemu)
}
