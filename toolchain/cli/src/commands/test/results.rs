//! What became of each program, in words and as JUnit XML.

use std::fmt;
use std::process::ExitStatus;
use std::time::Duration;

use anyhow::Result;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use tabled::settings::Style;

use crate::Device;

/// The status with which the simulator stops a program.
const REPORT_STATUS: i32 = 70;
const REPORT_START: &str = "lanework-sim: ";
const WARNING_START: &str = "lanework-sim: warning: ";

/// How lld, nvlink and GNU ld say it, in lower case.
const UNDEFINED: [&str; 3] = [
    "undefined symbol",
    "undefined hidden symbol",
    "undefined reference",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    WrongResult,
    CheckerReport,
    UndefinedSymbol,
    CompilerFailure,
    TimeOut,
}

fn is_report(line: &str) -> bool {
    line.contains(REPORT_START) && !line.contains(WARNING_START)
}

fn is_undefined(line: &str) -> bool {
    let line = line.to_lowercase();
    UNDEFINED.iter().any(|words| line.contains(words))
}

impl Verdict {
    const ALL: [Self; 6] = [
        Self::Passed,
        Self::WrongResult,
        Self::CheckerReport,
        Self::UndefinedSymbol,
        Self::CompilerFailure,
        Self::TimeOut,
    ];

    /// For a compiler that failed.
    pub fn of_build(output: &str) -> Self {
        if is_undefined(output) {
            Self::UndefinedSymbol
        } else {
            Self::CompilerFailure
        }
    }

    /// For a program that failed.
    pub fn of_run(status: ExitStatus, output: &str) -> Self {
        if status.code() == Some(REPORT_STATUS) && output.lines().any(is_report) {
            Self::CheckerReport
        } else {
            Self::WrongResult
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::WrongResult => "wrong result",
            Self::CheckerReport => "checker report",
            Self::UndefinedSymbol => "undefined symbol",
            Self::CompilerFailure => "compiler failure",
            Self::TimeOut => "time-out",
        }
    }
}

pub struct Outcome {
    pub name: String,
    pub device: Device,
    pub verdict: Verdict,
    /// Of the compiler if that failed, else of the program. A failed run's ends with its status.
    pub output: String,
    pub time: Duration,
}

impl Outcome {
    /// The line of the output that best explains a failure.
    fn cause(&self) -> &str {
        let first = |wanted: fn(&str) -> bool| self.output.lines().find(|line| wanted(line));
        let found = match self.verdict {
            Verdict::CheckerReport => first(is_report),
            Verdict::UndefinedSymbol => first(is_undefined),
            Verdict::CompilerFailure => first(|line| {
                let mut words = line.split([' ', ':']);
                words.any(|word| word.eq_ignore_ascii_case("error"))
            }),
            Verdict::Passed | Verdict::WrongResult | Verdict::TimeOut => None,
        };
        found.or(self.output.lines().last()).unwrap_or_default()
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (verdict, arch) = (self.verdict.name(), self.device.arch().name);
        write!(f, "{verdict:16} {arch:7} {}", self.name)?;
        match self.verdict {
            Verdict::Passed => (self.output.lines())
                .filter(|line| line.contains(WARNING_START))
                .try_for_each(|line| write!(f, "\n    {line}")),
            _ => write!(f, "\n    {}", self.cause()),
        }
    }
}

fn on(device: Device, outcomes: &[Outcome]) -> impl Iterator<Item = &Outcome> {
    outcomes.iter().filter(move |o| o.device == device)
}

/// Returns a table with the count of each verdict on each device.
pub fn summary(devices: &[Device], outcomes: &[Outcome]) -> String {
    let mut table = tabled::builder::Builder::new();
    table.push_record([""].into_iter().chain(Verdict::ALL.map(Verdict::name)));
    for &device in devices {
        let count = |verdict| {
            on(device, outcomes)
                .filter(|o| o.verdict == verdict)
                .count()
        };
        let counts = Verdict::ALL.map(|verdict| count(verdict).to_string());
        table.push_record([device.to_string()].into_iter().chain(counts));
    }
    table.build().with(Style::markdown()).to_string()
}

/// Returns a suite for each device. A failure's type is its verdict.
pub fn junit(devices: &[Device], outcomes: &[Outcome]) -> Result<String> {
    let mut report = Report::new("lanework");
    for &device in devices {
        let mut suite = TestSuite::new(device.to_string());
        for outcome in on(device, outcomes) {
            let mut status = TestCaseStatus::success();
            if outcome.verdict != Verdict::Passed {
                status = TestCaseStatus::non_success(NonSuccessKind::Failure);
                status.set_type(outcome.verdict.name());
                status.set_message(outcome.cause());
            }
            let mut case = TestCase::new(&outcome.name, status);
            case.set_classname(device.arch().name)
                .set_time(outcome.time)
                .set_system_out(&outcome.output);
            suite.add_test_case(case);
        }
        report.add_test_suite(suite);
    }
    Ok(report.to_string()?)
}
