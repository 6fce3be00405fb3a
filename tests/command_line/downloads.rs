//! `snap:NAME`, against a server of the test's own.

use crate::folder::Folder;
use crate::server::Answer::{self, *};
use crate::server::Server;
use crate::setting::{self, Outcome};
use semira::datasets::{Dataset, catalogue};
use semira::{Columns, WriteOptions};
use serde_json::{Value, json};

/// The catalogue has no checksum for it, so any graph may stand in.
const CALL: &str = "info snap:com-Friendster";
const FILE: &str = "com-friendster.ungraph.txt.gz";

fn karate() -> Vec<u8> {
    let (mut bytes, options) = (Vec::new(), WriteOptions::for_name(FILE).unwrap());
    semira::datasets::load("karate").unwrap().write_to(&mut bytes, &options).unwrap();
    bytes
}

fn mirror(file: Vec<u8>, answers: &'static [Answer]) -> (Server, Folder) {
    let server = Server::start(file, answers);
    let folder = Folder::empty().with("SEMIRA_SNAP_URL", &server.url).with("SEMIRA_CACHE", ".");
    let is_slow = answers.iter().any(|answer| matches!(answer, Stall | Silence));
    let folder = folder.with("SEMIRA_SNAP_TIMEOUT", if is_slow { "0.5" } else { "60" });
    (server, folder.with("NO_PROXY", "127.0.0.1").with("no_proxy", "127.0.0.1"))
}

#[test]
fn a_dataset_is_downloaded_once_and_read_as_the_catalogue_says() {
    let (server, folder) = mirror(karate(), &[File]);
    let folder = folder.with("SEMIRA_CACHE", "new/cache");
    let hints = ["SNAP gives 65608366 vertices for this graph"];
    folder.assert_fields(CALL, json!({"directed": false, "edges": 78, "hints": hints}));
    folder.assert_fields("info snap:COM-friendster --directed", json!({"directed": true}));
    let [request] = &server.requests()[..] else { panic!("{:?}", server.requests()) };
    assert!(request.starts_with(&format!("GET /data/bigdata/communities/{FILE} ")), "{request}");
    assert_eq!(std::fs::read(folder.path("new/cache").join(FILE)).unwrap(), karate());
    let listed = folder.assert_fields("datasets com-Friendster", json!({}));
    assert_eq!(listed["datasets"][0]["cached"], true);
}

#[test]
fn a_passing_fault_is_overcome() {
    let cases: [(&[Answer], &str); 7] = [
        (&[Piece], "range: bytes="),
        (&[Redirect, File], "GET /moved"),
        (&[Status(503), HangUp, File], "GET /data"),
        (&[Truncate, File], "range: bytes="),
        (&[Truncate, FromTheStart], "if-range: \"1\""),
        (&[Stall, File], "range: bytes="),
        (&[TruncateQuietly, File], "GET /data"),
    ];
    for (answers, last_request) in cases {
        let (server, folder) = mirror(karate(), answers);
        folder.assert_fields(CALL, json!({"edges": 78}));
        assert!(server.requests().pop().unwrap().contains(last_request), "{:?}", server.requests());
    }
}

#[test]
fn a_lasting_fault_says_how_to_do_without_and_leaves_nothing() {
    let cases: [(&[Answer], &str, usize); 9] = [
        (&[Status(404)], "answers 404", 1),
        (&[Status(500)], "answers 500", 4),
        (&[Truncate], "after 4 tries", 4),
        (&[TruncateQuietly], "whole gzip", 4),
        (&[WebPage], "whole gzip", 4),
        (&[Stall], "timed out", 4),
        (&[Silence], "timed out", 4),
        (&[HangUp], "after 4 tries", 4),
        (&[Redirect], "redirects", 11),
    ];
    std::thread::scope(|scope| {
        for (answers, words, requests) in cases {
            scope.spawn(move || {
                let (server, folder) = mirror(karate(), answers);
                let (url, place) = (&*server.url, &*format!("save it as ./{FILE}"));
                folder.run(CALL).assert_fails(1, &[words, url, place]);
                assert_eq!(
                    (server.requests().len(), folder.names()),
                    (requests, vec![]),
                    "{words}"
                );
                folder.write(FILE, karate());
                folder.assert_fields(CALL, json!({"edges": 78}));
            });
        }
    });
}

#[test]
fn a_doubtful_range_is_not_resumed() {
    for answers in [&[TruncateWeakly, File][..], &[Truncate, WrongRange, File]] {
        let (server, folder) = mirror(karate(), answers);
        folder.assert_fields(CALL, json!({"edges": 78}));
        let last = server.requests().pop().unwrap();
        assert_eq!(server.requests().len(), answers.len());
        assert!(!last.contains("range") && last.contains("accept-encoding: identity"), "{last}");
    }
}

#[test]
fn neither_a_proxy_nor_a_file_of_certificates_is_passed_over() {
    let (server, folder) = mirror(karate(), &[File]);
    let folder = folder.with("ALL_PROXY", "ftp://127.0.0.1:1");
    folder.run(CALL).assert_fails(1, &["ALL_PROXY"]);
    let secure = server.url.replace("http:", "https:");
    let folder = folder.with("ALL_PROXY", "").with("SEMIRA_SNAP_URL", secure);
    folder
        .with("SSL_CERT_FILE", "missing.pem")
        .with("SSL_CERT_DIR", ".")
        .run(CALL)
        .assert_fails(1, &["missing.pem"]);
    assert!(server.requests().is_empty());
}

#[test]
fn a_server_must_have_a_trusted_certificate() {
    let (server, own) = Server::secure(karate());
    let (_, folder) = mirror(karate(), &[File]);
    folder.write("own.pem", own);
    folder.write("other.pem", Server::secure(Vec::new()).1);
    let folder = folder.with("SEMIRA_SNAP_URL", &server.url).with("SSL_CERT_DIR", "");
    let folder = folder.with("SSL_CERT_FILE", "other.pem");
    folder.run(CALL).assert_fails(1, &["certificate"]);
    assert!(server.requests().iter().all(String::is_empty), "{:?}", server.requests());
    folder.with("SSL_CERT_FILE", "own.pem").assert_fields(CALL, json!({"edges": 78}));
}

#[test]
fn a_socks_proxy_is_used() {
    let proxy = Server::socks(karate());
    let (server, folder) = mirror(karate(), &[File]);
    let folder = folder.with("ALL_PROXY", proxy.url.trim_end_matches("/data/"));
    folder.with("NO_PROXY", "").with("no_proxy", "").assert_fields(CALL, json!({"edges": 78}));
    assert_eq!((proxy.requests().len(), server.requests().len()), (1, 0));
}

#[test]
fn a_known_checksum_is_checked() {
    let (server, folder) = mirror(karate(), &[File]);
    let expected = Dataset::named("wiki-Vote").unwrap().sha256.unwrap();
    folder.run("info snap:wiki-Vote").assert_fails(1, &["checksum", expected]);
    assert_eq!((server.requests().len(), folder.names()), (1, vec![]));
}

#[test]
fn published_files_have_the_catalogues_counts() -> Outcome {
    let Some(graphs) = setting::data("graphs") else { return Ok(()) };
    let expected: Value = serde_json::from_slice(&std::fs::read(graphs.join("expected.json"))?)?;
    let files = expected.as_object().unwrap().iter().filter(|(file, _)| file.ends_with(".gz"));
    assert_eq!(files.clone().count(), 9);
    for (file, facts) in files {
        let Dataset { name, vertices, edges, .. } = Dataset::named(file)?;
        let (_server, folder) = mirror(std::fs::read(graphs.join(file))?, &[File]);
        let weight_column = file.contains("bitcoin").then_some(3);
        let fields = json!({
            "vertices": vertices, "edges": edges, "directed": facts["directed"],
            "weight_column": weight_column, "hints": null,
        });
        folder.assert_fields(&format!("info snap:{name}"), fields);
    }
    Ok(())
}

#[test]
fn a_wrong_name_gets_near_ones() {
    let (server, folder) = mirror(karate(), &[File]);
    for (name, words) in [
        ("wiki-Voet", "did you mean wiki-Vote"),
        ("livejournal", "soc-LiveJournal1"),
        ("orkut", "com-Orkut"),
        ("../zzz", "semira datasets"),
    ] {
        folder.run(&format!("info snap:{name}")).assert_fails(1, &[words]);
    }
    assert!(server.requests().is_empty());
}

#[test]
fn the_catalogue_is_whole() -> Outcome {
    assert!(catalogue().len() >= 25);
    let listing = Folder::new().run("datasets").out;
    for dataset in catalogue() {
        assert_eq!(Dataset::named(dataset.name)?, dataset);
        assert_eq!(
            Dataset::named(&dataset.path()?.file_name().unwrap().to_string_lossy())?,
            dataset
        );
        dataset.columns.parse::<Columns>()?;
        // A file without a checksum is verified as gzip.
        assert!(dataset.url().ends_with(".gz") && dataset.citation.ends_with('.'), "{dataset:?}");
        assert!(dataset.sha256.is_none_or(|digits| digits.len() == 64));
        assert!(listing.contains(dataset.name));
    }
    Ok(())
}
