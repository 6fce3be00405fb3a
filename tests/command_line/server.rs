//! A mirror on loopback that misbehaves on cue.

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

fn answer(mut stream: TcpStream, cue: Answer, request: &str, file: &[u8]) -> io::Result<()> {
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
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/data/", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&requests);
        std::thread::spawn(move || {
            for (number, stream) in listener.incoming().map(Result::unwrap).enumerate() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let request =
                    lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
                log.lock().unwrap().push(request.clone());
                // The client may have given up.
                let _ = answer(stream, answers[number.min(answers.len() - 1)], &request, &file);
            }
        });
        Self { url, requests }
    }

    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}
