//! Fetching a dataset's file, which enters the cache only once it is whole and sound.

use super::Dataset;
use crate::io::draft;
use crate::{Compression, Progress, ReadOptions};
use sha2::{Digest, Sha256};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::Path;
use std::time::Duration;
use ureq::http::{HeaderValue, header};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Proxy};

/// A try that takes a resumed transfer further does not count towards these.
const TRIES: u32 = 4;
const TRIES_IN_ALL: u32 = 100;
const FIRST_PAUSE: Duration = Duration::from_millis(250);

/// Why a try failed.
enum Setback {
    Passing(String),
    Final(String),
}

impl From<ureq::Error> for Setback {
    fn from(error: ureq::Error) -> Self {
        use ureq::Error::{ConnectionFailed, Io, Protocol, StatusCode, Timeout};
        match error {
            StatusCode(code @ (408 | 429 | 500..)) => {
                Self::Passing(format!("the server answers {code}"))
            }
            StatusCode(code) => Self::Final(format!("the server answers {code}")),
            Timeout(_) => Self::Passing("it timed out".into()),
            Io(cause) => Self::Passing(cause.to_string()),
            ConnectionFailed | Protocol(_) => Self::Passing(error.to_string()),
            _ => Self::Final(error.to_string()),
        }
    }
}

fn unsaved(cause: io::Error) -> String {
    format!("it cannot be saved: {cause}")
}

/// How long a server may stay silent.
fn patience() -> Result<Duration, String> {
    let Ok(text) = std::env::var("SEMIRA_SNAP_TIMEOUT") else { return Ok(Duration::from_secs(15)) };
    let seconds = text.parse().ok().filter(|seconds| (0.001..=1e6).contains(seconds));
    let refusal = || format!("SEMIRA_SNAP_TIMEOUT is {text:?}, not a number of seconds");
    seconds.map(Duration::from_secs_f64).ok_or_else(refusal)
}

/// ureq passes over a proxy that it cannot parse, and would then connect without one.
fn check_proxies() -> Result<(), String> {
    for name in ["ALL_PROXY", "all_proxy", "HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"]
    {
        let address = std::env::var_os(name).unwrap_or_default();
        if !address.is_empty()
            && address.to_str().is_none_or(|address| Proxy::new(address).is_err())
        {
            // The address may hold a password, so it is not shown.
            return Err(format!("{name} is not the address of an HTTP or SOCKS proxy"));
        }
    }
    Ok(())
}

/// The system's certificates, or those that `SSL_CERT_FILE` and `SSL_CERT_DIR` name.
fn roots(url: &str) -> Result<RootCerts, String> {
    let found = rustls_native_certs::load_native_certs();
    if found.certs.is_empty() && url.starts_with("https:") {
        let cause = found.errors.first().map_or(String::new(), |cause| format!(" ({cause})"));
        return Err(format!(
            "no certificate was found{cause}; install the system's, or set SSL_CERT_FILE"
        ));
    }
    Ok(found.certs.iter().map(|der| Certificate::from_der(der).to_owned()).into())
}

fn agent(url: &str) -> Result<Agent, String> {
    check_proxies()?;
    let patience = patience()?;
    #[allow(deprecated, reason = "it lacks post-quantum secrecy, which public files do not need")]
    let ring = rustls::crypto::ring::default_provider();
    let tls = TlsConfig::builder()
        .unversioned_rustls_crypto_provider(ring.into())
        .root_certs(roots(url)?);
    Ok(Agent::config_builder()
        .tls_config(tls.build())
        .user_agent(concat!("semira/", env!("CARGO_PKG_VERSION")))
        .accept_encoding("identity")
        .timeout_resolve(Some(patience))
        .timeout_connect(Some(patience))
        .timeout_per_read(Some(patience))
        .timeout_per_write(Some(patience))
        .build()
        .into())
}

/// The first byte of a `Content-Range` such as `bytes 500-999/1000`.
fn first_byte(range: &HeaderValue) -> Option<u64> {
    range.to_str().ok()?.strip_prefix("bytes ")?.split_once('-')?.0.parse().ok()
}

struct Transfer<'a> {
    dataset: &'a Dataset,
    agent: Agent,
    file: &'a File,
    bytes: u64,
    /// What the server calls the version that those bytes are of.
    version: Option<HeaderValue>,
    options: &'a ReadOptions,
}

impl Transfer<'_> {
    /// Goes on where the last try ended, if the server can.
    fn receive(&mut self) -> Result<(), Setback> {
        let mut request = self.agent.get(self.dataset.url());
        if let Some(version) = &self.version {
            request = request.header(header::RANGE, format!("bytes={}-", self.bytes));
            request = request.header(header::IF_RANGE, version);
        }
        let (response, body) = request.call()?.into_parts();
        let on_disk = |cause| Setback::Final(unsaved(cause));
        let field = |name| response.headers.get(name);
        if response.status == 206
            && (self.version.is_none()
                || field(header::CONTENT_RANGE).and_then(first_byte) != Some(self.bytes))
        {
            // The next try asks for the whole file.
            self.version = None;
            return Err(Setback::Passing(
                "the server sends another range than was asked for".into(),
            ));
        }
        if response.status != 206 {
            // `If-Range` takes no weak tag, and a date only in the place of no tag (RFC 9110, 13.1.5).
            self.version = match field(header::ETAG) {
                Some(tag) => Some(tag).filter(|tag| !tag.as_bytes().starts_with(b"W/")),
                None => field(header::LAST_MODIFIED),
            }
            .cloned();
            self.bytes = 0;
            self.file.set_len(0).and_then(|()| self.file.rewind()).map_err(on_disk)?;
        }
        let total = body.content_length().map(|rest| rest.saturating_add(self.bytes));
        let mut body = body.into_reader();
        let mut buffer = vec![0; 1 << 16];
        loop {
            self.options.report(Progress::Downloading { bytes: self.bytes, total });
            let len = body.read(&mut buffer).map_err(ureq::Error::from)?;
            if len == 0 {
                break;
            }
            self.file.write_all(&buffer[..len]).map_err(on_disk)?;
            self.bytes += len as u64;
        }
        self.version = None;
        self.file.rewind().map_err(on_disk)?;
        // What came in one piece, and at its promised length, would come the same again.
        let is_as_served = response.status != 206 && total.is_some();
        let setback = if is_as_served { Setback::Final } else { Setback::Passing };
        self.verify().map_err(|cause| setback(cause.to_string()))
    }

    /// Without a checksum in the catalogue, gzip's own shows a cut file or an error page.
    fn verify(&self) -> io::Result<()> {
        let Some(expected) = self.dataset.sha256 else {
            let unpacked = io::copy(&mut Compression::Gzip.unpack(self.file)?, &mut io::sink());
            let refusal =
                |cause| io::Error::other(format!("it is not a whole gzip file ({cause})"));
            return unpacked.map(drop).map_err(refusal);
        };
        let mut hasher = Sha256::new();
        let mut file = BufReader::with_capacity(1 << 16, self.file);
        while let len @ 1.. = file.fill_buf()?.len() {
            hasher.update(file.buffer());
            file.consume(len);
        }
        let found: String = hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
        if found != expected {
            return Err(io::Error::other(format!("its checksum is {found}, not {expected}")));
        }
        Ok(())
    }
}

/// Fails with the cause, for a message.
pub fn download(dataset: &Dataset, path: &Path, options: &ReadOptions) -> Result<(), String> {
    let agent = agent(&dataset.url())?;
    path.parent().map_or(Ok(()), fs::create_dir_all).map_err(unsaved)?;
    let draft = draft::of(path).map_err(unsaved)?;
    let mut transfer =
        Transfer { dataset, agent, file: draft.as_file(), bytes: 0, version: None, options };
    let mut failures = 0;
    let mut furthest = 0;
    for tries in 1.. {
        let cause = match transfer.receive() {
            Ok(()) => break,
            Err(Setback::Passing(cause)) => cause,
            Err(Setback::Final(cause)) => return Err(cause),
        };
        let has_advanced = (1..transfer.bytes).contains(&furthest);
        (failures, furthest) =
            (if has_advanced { 1 } else { failures + 1 }, furthest.max(transfer.bytes));
        if failures == TRIES || tries == TRIES_IN_ALL {
            return Err(format!("{cause}, after {tries} tries"));
        }
        std::thread::sleep(FIRST_PAUSE * (1 << (failures - 1)));
    }
    draft.commit().map_err(unsaved)
}
