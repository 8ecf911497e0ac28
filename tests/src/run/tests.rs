//! Real workers, which really crash and hang, on a list of checks that needs no device.

use std::{
    io::{self, BufRead, BufReader, Write},
    process::{self, Command, Stdio},
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use super::{
    Briefing, Pool, Process,
    protocol::Request,
    worker::{ROLE_VARIABLE, child_command, serve},
};
use crate::{Bitmap, Check, Context, Error, Outcome, Result, Status, report::Findings, rule::Rule};

const MOCK: &str = "mock";
const PATIENT: Duration = Duration::from_secs(120);

static SPOILT: AtomicBool = AtomicBool::new(false);

fn compare(picture: u8) -> Result<Outcome> {
    let [picture, reference, control] = [picture, 0, 9].map(|grey| Bitmap::from_fn(9, 9, |_, _| [grey; 4]));
    Ok(Outcome::of(Rule::STRICT, &picture, &reference, &control))
}

fn hang(_: &mut Context) -> Result<Outcome> {
    eprintln!("waiting for a fence");
    loop {
        thread::park();
    }
}

fn mock_checks() -> Vec<Check> {
    vec![
        Check::mock("study/last", |_| compare(0)),
        Check::mock("passes", |_| compare(0)),
        Check::mock("aborts", |_| {
            eprintln!("{}the driver's last words", "chatter\n".repeat(100_000));
            process::abort()
        }),
        Check::mock("fails", |_| compare(2)),
        Check::mock("panics", |_| panic!("an index was out of range")),
        Check::mock("exits", |_| process::exit(0)),
        Check::mock("prints", |_| {
            io::stdout().write_all(b"{\"a line\": \xff}\nand half a line").unwrap();
            compare(0)
        }),
        Check::mock("lacks", |_| Ok(Outcome::not_run("it needs wings".into()))),
        Check::mock("errs", |_| Err(Error::Wrong("it could not"))),
        Check::mock("measures-nothing", |_| Ok(Outcome::default())),
        Check::mock("hangs", hang),
        Check::mock("spoils", |_| {
            SPOILT.store(true, Ordering::Relaxed);
            Err(Error::Wrong("the driver is spoilt"))
        }),
        Check::mock("minds", |_| compare(if SPOILT.load(Ordering::Relaxed) { 2 } else { 0 })),
    ]
}

/// The worker of the other tests, when they start this program again.
#[test]
fn mock_worker() {
    if std::env::var(ROLE_VARIABLE).is_ok_and(|role| role == MOCK) {
        serve(&mock_checks()).unwrap();
    }
}

fn mock_command() -> io::Result<Command> {
    let mut command = child_command(MOCK)?;
    command.args(["--exact", "run::tests::mock_worker", "--nocapture"]).env("RUST_BACKTRACE", "0");
    Ok(command)
}

/// With the names, in the order in which they finished.
fn run(
    checks: &[Check],
    jobs: usize,
    timeout: Duration,
    command: fn() -> io::Result<Command>,
) -> (Findings, Vec<String>) {
    let (start_worker, order) = (&|| Process::start(command()?, &Briefing::default()), Mutex::new(Vec::new()));
    let findings =
        Pool { checks, jobs, timeout, start_worker, tell: &|it| order.lock().unwrap().push(it.name.into()) }.run();
    (findings, order.into_inner().unwrap())
}

#[test]
fn a_crash_is_reported_with_its_last_words_and_loses_no_other_check() {
    use Status::*;
    for jobs in [1, 3] {
        let (found, order) = run(&mock_checks()[..10], jobs, PATIENT, mock_command);
        let statuses: Vec<_> = found.checks.iter().map(|record| record.status).collect();
        assert_eq!(statuses, [Passed, Passed, Crashed, Failed, Crashed, Crashed, Passed, NotRun, Error, Failed]);
        let [aborted, panicked] = [2, 4].map(|index| found.checks[index].output.as_deref().unwrap());
        assert!(aborted.ends_with("the driver's last words") && aborted.len() <= 4096, "{aborted}");
        assert!(panicked.contains("an index was out of range") && !panicked.contains("chatter"), "{panicked}");
        assert_eq!(found.checks[7].reason.as_deref(), Some("it needs wings"));
        assert_eq!(order.last().unwrap(), "study/last");
        assert_eq!(found.pictures.len(), 5, "equal pictures are kept once");
        assert_eq!(found.release.status, Failed, "a worker that died cannot vouch for what it held");
    }
}

#[test]
fn a_hang_is_stopped_and_the_next_check_runs() {
    let checks = [Check::mock("hangs", hang), Check::mock("passes", hang)];
    let (found, _) = run(&checks, 1, Duration::from_secs(3), mock_command);
    assert_eq!([found.checks[0].status, found.checks[1].status], [Status::TimedOut, Status::Passed]);
    assert!(found.checks[0].output.as_ref().unwrap().contains("waiting for a fence"));
}

#[test]
fn an_error_does_not_spread_to_the_next_check() {
    let (found, _) = run(&mock_checks()[11..], 1, PATIENT, mock_command);
    let statuses = [&found.checks[0], &found.checks[1], &found.release].map(|record| record.status);
    assert_eq!(statuses, [Status::Error, Status::Passed, Status::Passed]);
}

#[test]
fn workers_that_live_are_counted_and_end_well() {
    let (found, _) = run(&mock_checks()[..2], 2, PATIENT, mock_command);
    assert_eq!(found.release.status, Status::Passed);
}

#[test]
fn a_worker_that_cannot_start_is_an_error_and_no_pass() {
    let (found, _) = run(&mock_checks()[..2], 2, PATIENT, || Ok(Command::new("/no/such/program")));
    assert!(found.checks.iter().chain([&found.release]).all(|record| record.status == Status::Error));
}

/// A parent's death, of any kind, is to its child the end of standard input.
#[test]
fn a_hung_worker_does_not_outlive_its_parent() {
    let mut command = mock_command().unwrap();
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    writeln!(
        stdin,
        "{}\n{}",
        serde_json::json!(Briefing::default()),
        serde_json::json!(Request::Check("hangs".into()))
    )
    .unwrap();
    let mut said = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(said.any(|line| line.unwrap().contains("waiting for a fence")));
    drop(stdin);
    let start = Instant::now();
    while child.try_wait().unwrap().is_none() && start.elapsed() < Duration::from_secs(20) {
        thread::sleep(Duration::from_millis(5));
    }
    let has_ended = child.try_wait().unwrap().is_some();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(has_ended);
}
