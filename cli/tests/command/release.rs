use std::{io, process::Command};

use crate::workshop::{Outcome, Workshop};

/// What bash offers for the last word of `line`, once it has loaded the script.
fn offered_by_bash(line: &str) -> Vec<String> {
    const PRESS_TAB: &str = r#"
        source dapple.bash
        [[ $(complete -p dapple) =~ -F\ ([^ ]+) ]] || exit 1
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        "${BASH_REMATCH[1]}" dapple "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[@]}""#;
    let workshop = Workshop::with(&[]);
    workshop.write("dapple.bash", workshop.succeed("completions bash").stdout.as_bytes());
    let mut bash = Command::new("bash");
    let outcome =
        Outcome::of(bash.args(["-c", PRESS_TAB, "bash"]).args(line.split(' ')).current_dir(workshop.path("")));
    assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
    outcome.stdout.split_whitespace().map(str::to_owned).collect()
}

#[test]
fn bash_completes_commands_flags_and_values() {
    assert_eq!(offered_by_bash("dapple ren"), ["render"]);
    assert_eq!(offered_by_bash("dapple --v"), ["--version"]);
    assert_eq!(offered_by_bash("dapple accept --sha"), ["--shard"]);
    assert_eq!(offered_by_bash("dapple render --tonemap a"), ["aces", "agx"]);
}

#[test]
fn a_hidden_command_is_not_offered() {
    assert_eq!(offered_by_bash("dapple comp"), ["compile", "completions"]);
}

#[test]
fn each_shell_gets_a_script_in_its_own_language() {
    let workshop = Workshop::with(&[]);
    for (shell, registration) in [
        ("zsh", "#compdef dapple"),
        ("fish", "complete -c dapple"),
        ("powershell", "Register-ArgumentCompleter -Native -CommandName 'dapple'"),
        ("elvish", "edit:completion:arg-completer[dapple]"),
    ] {
        let script = workshop.succeed(&format!("completions {shell}")).stdout;
        assert!(script.contains(registration) && script.contains("allow-software"), "{shell}");
    }
    workshop.run("completions csh").assert_failed(2, &["csh", "bash", "powershell"]);
}

#[test]
fn licenses_has_the_notices_of_dapple_and_of_what_it_holds() {
    let text = Workshop::with(&[]).succeed("licenses").stdout;
    for notice in [
        "Copyright (c) 2026 The Dapple contributors",
        "TERMS AND CONDITIONS FOR USE, REPRODUCTION, AND DISTRIBUTION",
        "Copyright (C) 2011 by Morten S. Mikkelsen\n\nThis software is provided 'as-is'",
        "Arseny Kapoulkine",
        "The Draco Authors",
        "Binomial LLC",
        "Sergii Kudlai",
        "Benjamin Wrensch",
        "SIL OPEN FONT LICENSE",
        "UBUNTU FONT LICENCE",
        "Source Foundry Authors",
        "The Shaderc Authors",
        // Crates of Linux with a feature, of macOS and of Windows.
        "\nwayland-client ",
        "\nobjc2 ",
        "\nwindows-sys ",
    ] {
        assert!(text.contains(notice), "{notice:?} is missing");
    }
    assert!(!text.contains("\nproptest "), "only the tests link it");
    assert!(!text.contains("\\u00"), "a control character was printed as an escape");
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let workshop = Workshop::with(&[]);
    for line in ["licenses", "completions bash", "completions fish"] {
        let (reader, writer) = io::pipe().unwrap();
        drop(reader);
        let outcome = Outcome::of(workshop.command(line).stdout(writer));
        assert_eq!((outcome.status, outcome.stderr.as_str()), (Some(0), ""), "{line}");
    }
}
