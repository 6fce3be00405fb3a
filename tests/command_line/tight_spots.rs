//! Little memory, a full disk, redirections and a terminal.

use crate::folder::{Folder, Output, SEMIRA};

fn shell(folder: &Folder, script: &str) -> Output {
    let mut command = folder.command("bash");
    Output::of(command.args(["-c", script]).env("semira", SEMIRA).env("TERM", "xterm"))
}

#[test]
fn a_headers_claim_is_held_against_the_memory() {
    let folder = Folder::new();
    let run = |text: &str| {
        folder.write("g", text);
        shell(&folder, "ulimit -v 1000000; $semira pagerank g --device cpu --threads 2")
    };
    for vertices in [30_000_000u64, 4_000_000_000] {
        let matrix = format!(
            "%%MatrixMarket matrix coordinate pattern general\n{vertices} {vertices} 1\n1 2\n"
        );
        run(&matrix).assert_fails(1, &["line 2", "not enough memory", &vertices.to_string()]);
        run(&format!("p sp {vertices} 0\n")).assert_fails(1, &["line 1", "not enough memory"]);
    }
    run("p sp 2 4000000000\na 1 2 3\n").assert_fails(1, &["after 1 of the 4000000000"]);
    assert_eq!(run("1 18446744073709551615\n").status, 0);
}

#[test]
fn a_full_disk_leaves_the_old_file() {
    let folder = Folder::new();
    folder.write("old.csv", "kept");
    for arguments in [
        "bfs kron:12 --output old.csv",
        "convert kron:12 old.csv",
        "convert kron:12 new.semira",
        "convert kron:12 new.mtx.gz",
        "info kron:12 --plot new.svg",
    ] {
        let script = format!("trap '' XFSZ; ulimit -f 1; $semira {arguments}");
        shell(&folder, &script).assert_fails(1, &["cannot write"]);
    }
    for arguments in ["convert karate -", "info karate", "datasets", "completions bash"] {
        shell(&folder, &format!("$semira {arguments} > /dev/full")).assert_fails(1, &["No space"]);
    }
    assert_eq!(folder.text("old.csv"), "kept");
    assert_eq!(folder.names(), ["g.csv", "old.csv"]);
    shell(&folder, "mkfifo p.csv; $semira convert karate p.csv").assert_fails(1, &["regular"]);
}

#[test]
fn a_graph_on_standard_input_is_not_overwritten() {
    let folder = Folder::new();
    let graph = folder.text("g.csv");
    shell(&folder, "$semira bfs - --output g.csv < g.csv").assert_fails(2, &["overwrite"]);
    assert_eq!(folder.text("g.csv"), graph);
    folder.write("old.csv", "replaced");
    assert_eq!(shell(&folder, "$semira bfs - --output old.csv < g.csv").status, 0);
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    for arguments in ["convert kron:14 -", "pagerank kron:14 --output -"] {
        let script = format!("set -o pipefail; $semira {arguments} | head -n 1");
        let output = shell(&Folder::new(), &script);
        assert_eq!((output.status, output.out.lines().count(), &*output.err), (0, 1, ""));
    }
}

#[test]
fn only_a_terminal_gets_progress_and_escaped_rows() {
    let folder = Folder::new();
    // The graph comes only once the progress has been seen, or after five seconds.
    folder.write(
        "slow.sh",
        "(for _ in $(seq 50); do grep -qs 'loading' seen && break; sleep 0.1; done; \
         printf 'a\\033 b\\n') | $semira bfs - --output -",
    );
    let terminal = shell(&folder, "script -qefc 'sh slow.sh' seen");
    assert!(
        terminal.out.contains("loading") && terminal.out.contains("a\\u001b,0"),
        "{}",
        terminal.out
    );
    let piped = shell(&folder, "(sleep 0.6; printf 'a\\033 b\\n') | $semira bfs - --output -");
    assert!(piped.err.starts_with("graph") && piped.out.contains("a\x1b,0"), "{}", piped.err);
}

#[test]
fn a_row_of_millions_of_cells_is_not_held_cell_by_cell() {
    let folder = Folder::new();
    let commas = ",".repeat(16 << 20);
    for (text, options) in [
        (format!("1,2{commas}\n2,3\n"), ""),
        (format!("from,to\n1,2{commas}\n2,3\n"), ""),
        (format!("1,2{}\n2,3\n", ",7".repeat(16 << 20)), "--columns 1,2"),
        (format!("1,2{commas}\n2,3\n"), "--format adjlist"),
    ] {
        folder.write("g", text);
        let script = format!("ulimit -v 500000; $semira info g --threads 1 --json {options}");
        shell(&folder, &script).assert_fields(&serde_json::json!({"vertices": 3, "edges": 2}));
    }
    folder.write("g", format!("a,b{commas}from,to\n0,0{commas}1,2\n"));
    folder.run("info g").assert_fails(1, &["column 16777218", "by position"]);
    let far = folder.run("convert g - --header --columns 16777218,16777219");
    assert_eq!(far.out, "source,target\n1,2\n", "{}", far.err);
    folder.write("g", format!("%%MatrixMarket{}\n", " a".repeat(32 << 20)));
    shell(&folder, "ulimit -v 500000; $semira info g --threads 1").assert_fails(1, &["line 1"]);
}

#[test]
fn writing_through_a_link_keeps_it_even_if_it_dangles() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::new();
    std::fs::create_dir(folder.path("within")).unwrap();
    for (arguments, name) in [
        ("bfs g.csv --output", "a.csv"),
        ("convert g.csv", "b.csv"),
        ("info g.csv --plot", "c.svg"),
    ] {
        let target = format!("within/{name}.real");
        symlink(format!("within/{name}"), folder.path(name)).unwrap();
        symlink(format!("{name}.real"), folder.path(&format!("within/{name}"))).unwrap();
        assert_eq!(shell(&folder, &format!("umask 022; $semira {arguments} {name}")).status, 0);
        assert!(folder.path(name).is_symlink() && !folder.text(&target).is_empty());
        assert_eq!(folder.path(&target).symlink_metadata().unwrap().permissions().mode(), 0o100644);
    }
    symlink("round.csv", folder.path("round.csv")).unwrap();
    symlink("nowhere/lost.csv", folder.path("lost.csv")).unwrap();
    folder.run("bfs g.csv --output round.csv").assert_fails(1, &["round.csv", "circle"]);
    folder.run("bfs g.csv --output lost.csv").assert_fails(1, &["lost.csv"]);
    assert!(folder.path("round.csv").is_symlink() && folder.path("lost.csv").is_symlink());
}
