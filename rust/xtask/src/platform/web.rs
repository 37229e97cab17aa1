//! Serves a web export on this machine alone, and runs one in a browser.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use tiny_http::{Header, Request, Response};

use crate::session::{Guarded, TIME_LIMIT, audit, log_path};
use crate::{files, tools};

const BROWSERS: [&str; 3] = ["chromium", "google-chrome", "chromium-browser"];
const BROWSER_ARGUMENTS: [&str; 11] = [
    "--headless",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-frame-rate-limit",
    "--disable-gpu-vsync",
    "--disable-gpu-watchdog",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
];
/// Browsers give threads only to a page that is served with these.
const ISOLATION: [(&str, &str); 2] =
    [("Cross-Origin-Opener-Policy", "same-origin"), ("Cross-Origin-Embedder-Policy", "require-corp")];

pub struct Server {
    http: tiny_http::Server,
    page: PathBuf,
}

impl Server {
    /// On a free port, for `page` and the files beside it.
    pub fn new(page: &Path) -> Result<Self> {
        Ok(Self {
            http: tiny_http::Server::http("127.0.0.1:0").map_err(|error| anyhow!(error))?,
            page: page.into(),
        })
    }

    pub fn address(&self) -> String {
        format!("http://{}/{}", self.http.server_addr(), self.page.file_name().unwrap_or_default().display())
    }

    /// Serves until the process is stopped.
    pub fn serve(&self) -> Result<()> {
        self.http.incoming_requests().try_for_each(|request| self.send_file(request))
    }

    fn send_file(&self, request: Request) -> Result<()> {
        // An export has no folders, so nothing outside it can be named.
        let path = self.page.with_file_name(Path::new(request.url()).file_name().unwrap_or_default());
        let kind = mime_guess::from_path(&path).first_or_octet_stream();
        let mut response = match std::fs::read(&path) {
            Ok(bytes) => Response::from_data(bytes).with_chunked_threshold(usize::MAX),
            Err(_) => Response::from_data(Vec::new()).with_status_code(404),
        };
        for (name, value) in ISOLATION.into_iter().chain([("Content-Type", kind.as_ref())]) {
            response
                .add_header(Header::from_bytes(name, value).map_err(|()| anyhow!("{name} is no header"))?);
        }
        // A browser may hang up at any time.
        _ = request.respond(response);
        Ok(())
    }
}

/// Runs a `page` that was made from `tests/support/page.html`, and gives its audited log.
pub fn run(page: &Path, arguments: &[&str], name: &str) -> Result<String> {
    files::write(&page.with_file_name("arguments.json"), serde_json::to_string(arguments)?)?;
    files::write(&log_path(name), "")?;
    let (server, mut log, profile) =
        (Server::new(page)?, File::create(log_path(name))?, tempfile::tempdir()?);
    let mut browser = browser(profile.path())?;
    let mut browser =
        Guarded(browser.arg(server.address()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?);
    let started = Instant::now();
    loop {
        ensure!(started.elapsed() < TIME_LIMIT, "{name} is stuck; see {}", log_path(name).display());
        if browser.0.try_wait()?.is_some() {
            return audit(name, None);
        }
        let Some(mut request) = server.http.recv_timeout(Duration::from_secs(1))? else { continue };
        let body = std::io::read_to_string(request.as_reader())?;
        match request.url() {
            "/exit" => return audit(name, body.parse().ok()),
            "/log" => writeln!(log, "{body}").and_then(|()| request.respond(Response::empty(204)))?,
            _ => server.send_file(request)?,
        }
    }
}

fn browser(profile: &Path) -> Result<Command> {
    let find = || BROWSERS.into_iter().find_map(|name| which::which(name).ok());
    if find().is_none() {
        tools::install_packages(&[("chromium", "chromium")])?;
    }
    let mut browser = Command::new(find().context("please install Chromium")?);
    browser.args(BROWSER_ARGUMENTS).arg(format!("--user-data-dir={}", profile.display()));
    // Chromium does not start as root with its sandbox.
    browser.args(tools::is_root()?.then_some("--no-sandbox"));
    Ok(browser)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_export_is_served_isolated_and_nothing_beside_it() {
        let folder = tempfile::tempdir().unwrap();
        for file in ["web/game.wasm", "private.txt"] {
            files::write(&folder.path().join(file), file).unwrap();
        }
        let server = Server::new(&folder.path().join("web/game.wasm")).unwrap();
        let address = server.address();
        std::thread::spawn(move || server.serve());
        let response = ureq::get(&address).call().unwrap();
        assert_eq!(response.headers()["content-type"], "application/wasm");
        assert_eq!(response.headers()["cross-origin-opener-policy"], "same-origin");
        let outside = ureq::get(address.replace("game.wasm", "../private.txt")).call();
        assert!(matches!(outside, Err(ureq::Error::StatusCode(404))));
    }
}
