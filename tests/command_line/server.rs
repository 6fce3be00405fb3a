//! A mirror on loopback that misbehaves on cue, and what may stand before it: TLS, or a proxy.

use rustls::pki_types::PrivateKeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

#[derive(Clone, Copy)]
pub enum Answer {
    /// The file, or the range that was asked for.
    File,
    /// Like `File`, but at most a sixth of it.
    Piece,
    /// The file, whatever was asked for.
    FromTheStart,
    /// Half of the promised bytes.
    Truncate,
    /// Half of the file, with no promise of its length.
    TruncateQuietly,
    /// Half of the promised bytes, and then silence.
    Stall,
    Silence,
    HangUp,
    Redirect,
    Status(u16),
    WebPage,
    /// The whole file, as the answer to a range.
    WrongRange,
    /// Like `Truncate`, with a weak tag.
    TruncateWeakly,
}

pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<String>>>,
}

/// A connection, with whatever a client says before its request done.
trait Stream: Read + Write {}
impl<S: Read + Write> Stream for S {}
type Greeting = Box<dyn Fn(TcpStream) -> io::Result<Box<dyn Stream>> + Send>;

/// Plays the proxy's part of SOCKS 5 (RFC 1928), for a client that wants an IPv4 address.
fn greet_as_socks(mut stream: TcpStream) -> io::Result<Box<dyn Stream>> {
    let mut start = [0; 2];
    stream.read_exact(&mut start)?;
    stream.read_exact(&mut vec![0; start[1].into()])?;
    stream.write_all(&[5, 0])?;
    let mut request = [0; 10];
    stream.read_exact(&mut request)?;
    assert_eq!(request[..8], [5, 1, 0, 1, 127, 0, 0, 1]);
    stream.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])?;
    Ok(Box::new(stream))
}

fn answer(stream: &mut dyn Stream, cue: Answer, request: &str, file: &[u8]) -> io::Result<()> {
    let half = &file[..file.len() / 2];
    let range =
        request.lines().find_map(|line| line.strip_prefix("range: bytes=")?.strip_suffix('-'));
    let sized = |body: &[u8]| format!("\r\nContent-Length: {}", body.len());
    let (head, body) = match (cue, range) {
        (Answer::File | Answer::Piece, Some(start)) => {
            let (rest, len) = (&file[start.parse().unwrap()..], file.len());
            (
                format!(
                    "206 Partial\r\nContent-Range: bytes {start}-{}/{len}{}",
                    len - 1,
                    sized(rest)
                ),
                rest,
            )
        }
        (Answer::File | Answer::Piece | Answer::FromTheStart, _) => {
            (format!("200 OK{}", sized(file)), file)
        }
        (Answer::WrongRange, _) => (
            format!("206 Partial\r\nContent-Range: bytes 0-{}/*{}", file.len() - 1, sized(file)),
            file,
        ),
        (Answer::Truncate | Answer::TruncateWeakly | Answer::Stall, _) => {
            (format!("200 OK{}", sized(file)), half)
        }
        (Answer::TruncateQuietly, _) => ("200 OK".into(), half),
        (Answer::WebPage, _) => ("200 OK".into(), &b"<html>Please sign in</html>"[..]),
        (Answer::Redirect, _) => (format!("302 Found\r\nLocation: /moved{}", sized(b"")), &[][..]),
        (Answer::Status(code), _) => (format!("{code} No{}", sized(b"")), &[][..]),
        (Answer::Silence, _) => return stream.read(&mut [0]).map(drop),
        (Answer::HangUp, _) => return Ok(()),
    };
    let weak = if matches!(cue, Answer::TruncateWeakly) { "W/" } else { "" };
    write!(stream, "HTTP/1.1 {head}\r\nETag: {weak}\"1\"\r\nConnection: close\r\n\r\n")?;
    let most = if matches!(cue, Answer::Piece) { file.len() / 6 } else { file.len() };
    stream.write_all(&body[..body.len().min(most)])?;
    if matches!(cue, Answer::Stall) { stream.read(&mut [0]).map(drop) } else { Ok(()) }
}

impl Server {
    /// Gives the answers in turn, and then the last one for good.
    pub fn start(file: Vec<u8>, answers: &'static [Answer]) -> Self {
        Self::greeting(file, answers, "http", Box::new(|stream| Ok(Box::new(stream))))
    }

    /// Serves a file over TLS, and gives the certificate that it has made for itself.
    pub fn secure(file: Vec<u8>) -> (Self, String) {
        let made = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
        let key = PrivateKeyDer::Pkcs8(made.signing_key.serialize_der().into());
        #[allow(deprecated, reason = "the client has no other provider")]
        let ring = rustls::crypto::ring::default_provider();
        let config = ServerConfig::builder_with_provider(ring.into())
            .with_safe_default_protocol_versions()
            .and_then(|config| {
                config.with_no_client_auth().with_single_cert(vec![made.cert.der().clone()], key)
            });
        let config = Arc::new(config.unwrap());
        let greet = move |stream| -> io::Result<Box<dyn Stream>> {
            let connection = ServerConnection::new(config.clone()).map_err(io::Error::other)?;
            Ok(Box::new(StreamOwned::new(connection, stream)))
        };
        (Self::greeting(file, &[Answer::File], "https", Box::new(greet)), made.cert.pem())
    }

    /// A SOCKS proxy that has the file itself, and connects to nothing.
    pub fn socks(file: Vec<u8>) -> Self {
        Self::greeting(file, &[Answer::File], "socks5", Box::new(greet_as_socks))
    }

    fn greeting(file: Vec<u8>, answers: &'static [Answer], scheme: &str, greet: Greeting) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("{scheme}://{}/data/", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&requests);
        std::thread::spawn(move || {
            for (number, stream) in listener.incoming().map(Result::unwrap).enumerate() {
                let mut stream = greet(stream).unwrap();
                let lines = BufReader::new(&mut stream).lines().map_while(Result::ok);
                let request =
                    lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
                log.lock().unwrap().push(request.clone());
                // The client may have given up.
                let _ =
                    answer(&mut stream, answers[number.min(answers.len() - 1)], &request, &file);
            }
        });
        Self { url, requests }
    }

    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}
