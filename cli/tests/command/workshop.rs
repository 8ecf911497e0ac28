//! A folder to run the command in.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Output},
};

use image::RgbaImage;
use serde_json::Value;
use tempfile::TempDir;

/// Enough for what these tests look at, and quick in software.
pub const TINY: &str = "--device llvmpipe --size 48x32 --aa none";

pub struct Workshop(TempDir);

pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Workshop {
    pub fn with(files: &[(&str, &[u8])]) -> Self {
        let workshop = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, bytes)| workshop.write(name, bytes));
        workshop
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: &[u8]) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Sorted, with hidden ones.
    pub fn files(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The words of `line` are its arguments.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_dapple"));
        command.args(line.split_whitespace()).current_dir(self.0.path());
        command.env("DAPPLE_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
        command
    }

    pub fn run(&self, line: &str) -> Outcome {
        Outcome::of(&mut self.command(line))
    }

    #[track_caller]
    pub fn succeed(&self, line: &str) -> Outcome {
        let outcome = self.run(line);
        assert_eq!(outcome.status, Some(0), "dapple {line}\n{}", outcome.stderr);
        outcome
    }

    /// A tiny picture.
    #[track_caller]
    pub fn render(&self, line: &str) -> RgbaImage {
        self.succeed(&format!("render {line} {TINY} -o picture.png"));
        self.picture("picture.png")
    }

    pub fn picture(&self, name: &str) -> RgbaImage {
        image::open(self.path(name)).unwrap().into_rgba8()
    }

    /// The linear colour in the middle of a tiny picture.
    #[track_caller]
    pub fn middle(&self, line: &str) -> [f32; 4] {
        self.succeed(&format!("render {line} {TINY} -o linear.exr"));
        image::open(self.path("linear.exr")).unwrap().into_rgba32f().get_pixel(24, 16).0
    }
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code(), stdout, stderr }
    }
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    /// Standard output must be one object and nothing else.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    #[track_caller]
    pub fn assert_failed(&self, status: i32, mentions: &[&str]) {
        assert_eq!((self.status, self.stdout.as_str()), (Some(status), ""), "{}", self.stderr);
        assert_eq!(self.stderr.matches("error:").count(), 1, "{}", self.stderr);
        self.assert_said(mentions);
    }

    /// Its `error`, whose message is also on standard error.
    #[track_caller]
    pub fn json_error(&self, status: i32) -> Value {
        assert_eq!(self.status, Some(status), "{}", self.stderr);
        let error = self.json()["error"].take();
        self.assert_said(&error["message"].as_str().unwrap().split(' ').collect::<Vec<_>>());
        error
    }

    #[track_caller]
    pub fn assert_said(&self, mentions: &[&str]) {
        for mention in mentions {
            assert!(self.stderr.contains(mention), "{mention:?} is not in: {}", self.stderr);
        }
    }
}

#[track_caller]
pub fn assert_near(found: f32, expected: f32, tolerance: f32) {
    assert!((found - expected).abs() <= tolerance, "found {found}, expected {expected} within {tolerance}");
}
