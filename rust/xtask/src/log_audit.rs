//! Reads Godot's log for what its exit code does not tell.
//!
//! A test announces an error or warning with a line `EXPECT: some of its text`. Each announcement must be met by
//! exactly one message before the next test begins.

const MESSAGES: [&str; 5] = ["ERROR:", "WARNING:", "SCRIPT ERROR:", "SHADER ERROR:", "FAILED:"];
/// What the engine says that is no fault of ours.
const HARMLESS: [&str; 9] = [
    // Of a machine with no GPU or input method.
    "Could not set V-Sync mode",
    "XOpenIM failed",
    "XCreateIC couldn't create wd.xic",
    // In Debian's release template, of any BoneAttachment3D that leaves the tree, and that comes back.
    "Signal: 'skeleton_updated', callable: ''",
    "Signal 'skeleton_updated' is already connected to given callable ''",
    // With a render thread, and of tests that read a new mesh or material from it in every frame.
    "The separate rendering thread feature is experimental",
    "causing RenderingServer synchronizations on every frame",
    // Of the audio driver, as a web template with threads and no sound exits.
    "Attempt of waiting to finish on a thread that was never started",
    // Built without threads, the engine never frees a group of tasks, such as a step of physics makes.
    "Pages in use exist at exit in PagedAllocator: N16WorkerThreadPool5GroupE",
];

/// Unexpected errors, warnings and leaks, failed checks, and expected messages that never came.
pub fn faults(log: &str) -> Vec<String> {
    let (mut faults, mut expected, mut test) = (Vec::new(), Vec::<&str>::new(), "start-up");
    for line in log.lines().map(str::trim).chain(["TEST: end"]) {
        if let Some(next) = line.strip_prefix("TEST: ") {
            faults.extend(expected.drain(..).map(|text| format!("{test}: no message said \"{text}\"")));
            test = next;
        } else if let Some(text) = line.strip_prefix("EXPECT: ") {
            expected.push(text);
        } else if MESSAGES.iter().any(|kind| line.starts_with(kind))
            || line.contains("leaked")
            || line.contains("panicked")
        {
            match expected.iter().position(|text| line.contains(text) && !line.starts_with("FAILED:")) {
                Some(index) => _ = expected.remove(index),
                None if HARMLESS.iter().any(|text| line.contains(text)) => {}
                None => faults.push(format!("{test}: {line}")),
            }
        }
    }
    faults
}

#[cfg(test)]
mod tests {
    use super::faults;

    #[test]
    fn an_announced_message_passes_once() {
        assert!(faults("TEST: a\nEXPECT: is null\nERROR: the target is null\n   at: somewhere").is_empty());
        assert_eq!(faults("TEST: a\nEXPECT: null\nERROR: null\nERROR: null"), ["a: ERROR: null"]);
    }

    #[test]
    fn an_announcement_does_not_outlast_its_test() {
        assert_eq!(
            faults("TEST: a\nEXPECT: null\nTEST: b\nERROR: null"),
            ["a: no message said \"null\"", "b: ERROR: null"]
        );
    }

    #[test]
    fn leaks_script_errors_and_failed_checks_are_faults() {
        let log = "SCRIPT ERROR: x\nWARNING: ObjectDB instances leaked at exit\n2 RID allocations were leaked\nFAILED: y";
        assert_eq!(faults(log).len(), 4);
    }
}
