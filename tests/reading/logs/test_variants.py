"""Other options and versions of the runners than the samples show, each cut down to the lines that matter."""

import pytest

from bot.reading.logs import read_log
from tests.reading.logs.test_runners import DOTNET, outline

MAVEN = """\
[INFO] Scanning for projects...
[ERROR] shop.CartTest.adds -- Time elapsed: 0.1 s <<< ERROR!
[ERROR] Tests run: 2, Failures: 0, Errors: 1, Skipped: 0
[INFO] BUILD FAILURE
[ERROR] Failed to execute goal org.apache.maven.plugins:maven-surefire-plugin:3.5.4:test on project shop:
[ERROR]
[ERROR] See /ci/target/surefire-reports for the individual test results.
"""
GRADLE = (
    "> Task :test\n{}\n    java.lang.Error at CartTest.java:3\n2 tests completed, 1 failed\nBUILD FAILED\n"
)
MOCHA = """\
  1 failing

  1) Cart
       adds:
     Error: empty
      at add (lib/cart.js:2:9)
      at Context.<anonymous> (test/basket.js:4:3)
"""
JEST = "{}\n  ● {}\n\n    empty\nTest Suites: 1 failed, 1 total\nTests:       1 failed, 1 total\n"
VSTEST = DOTNET.partition("\n")[2]
MSBUILD = "Build FAILED.\n    0 Warning(s)\n    {} Error(s)\n"
ECHO = 'Test.targets(3,5): error MSB4181: The "VSTestTask" task returned false but did not log an error.\n'
TERMINAL = """\
    /ci/CartTests.cs(9): error TESTERROR:
      Adds (< 1ms): Error Message: Expected 2
Test summary: total: 4, failed: 1, succeeded: 3, skipped: 0, duration: 0.7s
Build failed with {} error(s) in 1.1s
"""
CRASH = "The active test run was aborted. Reason: Test host process crashed\n{}\nTest Run Aborted.\n"
BLAME = "The test running when the crash occurred:\nShop.CartTests.Dies\n"
TRX = """<TestRun><UnitTestResult testName="Adds" outcome="Failed"/>{}</TestRun>"""
RUN_INFO = """<RunInfo outcome="Error"><Text>{}</Text></RunInfo>"""
JUNIT = (
    """<testsuite><testcase name="adds"><failure/></testcase><testcase name="{}">{}</testcase></testsuite>"""
)
BRACES = """\
TAP version 13
1..1
not ok 1 - a.test.js # time=2ms {
    1..2
    not ok 1 - adds # time=1ms
    not ok 2 - Till # time=1ms {
        ok 1 - opens
    }
}
"""
NODE = "ℹ fail 1\ntest at a.js:1:1\n✖ adds (1ms)\n  Error\ntest at a.js:2:1\n✖ later (1ms) # TODO\n  Error\n"
UNITTEST = f"{{}}\n{'=' * 70}\nFAIL: test_a (cart.B)\n{'-' * 70}\nRan 2 tests in 0.1s\nFAILED (failures=1)\n"
GO = "--- FAIL: BenchmarkAdd-2\n    a_test.go:4: empty\nFAIL\nFAIL\tshop\t0.01s\n"

CASES = {
    "Maven, errors alone": (MAVEN, "adds", ""),
    "Maven, no reason at all": (MAVEN.rpartition("[ERROR] See")[0], "adds", "build"),
    "Maven, with dates": (MAVEN.replace("[", "2026-03-01 10:00:00,123 ["), "adds", ""),
    "Maven, a test that sounds like Gradle": (MAVEN.replace("\n", "\nNEW > UP FAILED\n", 1), "adds", ""),
    "Gradle, a test's output": (GRADLE.format("    NEW > UP FAILED\nCartTest > adds() FAILED"), "adds", ""),
    "Gradle, no class": (GRADLE.format("adds() FAILED"), "adds", ""),
    "Mocha, an error after the totals": (f"{MOCHA}Error: late\n\nNode.js v20.1.0\n", "adds", "crash"),
    "Mocha, a test's child process": (f"Error: meant\n\nNode.js v20.1.0\n{MOCHA}", "adds", ""),
    "Mocha 1": (MOCHA.replace("1 failing", "✖ 1 of 3 tests failed:"), "adds", ""),
    "Jest, github-actions": (JEST.format("##[group]Errors thrown in a.test.js", "adds"), "adds", ""),
    "Jest, a test called Console": (JEST.format("FAIL a.test.js", "Console"), "Console", ""),
    "dotnet, verbose": (VSTEST + MSBUILD.format(0), "Adds", ""),
    "dotnet, verbose, an error": (VSTEST + MSBUILD.format(1), "Adds", "build"),
    "dotnet, verbose, no test": (MSBUILD.format(0), "", "exit"),
    "dotnet 3": (VSTEST + ECHO + MSBUILD.format(1).replace("\n", f"\n{ECHO}", 1), "Adds", ""),
    "dotnet, a missing project": (f"{VSTEST}The argument /ci/a.dll is invalid.\n", "Adds", "collection"),
    "dotnet, terminal": (TERMINAL.format(1), "Adds", ""),
    "dotnet, terminal, an error": (TERMINAL.format(2), "Adds", "build"),
    "dotnet, blame": (VSTEST + CRASH.format(BLAME), "Adds Dies!", ""),
    "dotnet, blame on two": (VSTEST + CRASH.format(f"{BLAME}Shop.TillTests.Opens\n"), "Adds", "crash"),
    "dotnet, two crashes": (VSTEST + CRASH.format(BLAME) + CRASH.format(""), "Adds Dies!", "crash"),
    "TRX, an error of the run": (TRX.format(RUN_INFO.format("TearDown failed")), "Adds", "error"),
    "TRX, xUnit's echo": (TRX.format(RUN_INFO.format("[xUnit.net 00:00:01] Adds [FAIL]")), "Adds", ""),
    "TRX, clean-up": (
        TRX.format('<UnitTestResult testName="[Test Class Cleanup Failure (Adds)]" outcome="Failed"/>'),
        "Adds",
        "error",
    ),
    "jest-junit, a hook": (
        JUNIT.format("Test execution failure: could be caused by test hooks", "<failure/>"),
        "adds",
        "error",
    ),
    "JUnit, todo": (JUNIT.format("later", '<skipped type="todo"/><failure/>'), "adds", ""),
    "node, todo": (NODE, "adds", ""),
    "TAP, subtests in braces": (BRACES, "adds Till", ""),
    "go, a benchmark": (GO, "BenchmarkAdd", ""),
    "a mark that no totals follow": (f"{GO}..F.", "BenchmarkAdd", "incomplete"),
    "unittest, a mark for each failure": (UNITTEST.format(".F"), "test_a", ""),
    "unittest, an earlier run's mark": (UNITTEST.format("F.F"), "test_a", "incomplete"),
    "a mark that totals follow": (f"..F.\n{GO}", "BenchmarkAdd", ""),
}


@pytest.mark.parametrize(("log", "failed", "troubles"), CASES.values(), ids=CASES)
def test_variant(log, failed, troubles):
    assert outline(read_log([log.encode()])) == (set(failed.split()), set(troubles.split()))


@pytest.mark.parametrize(
    ("log", "file"), [(MOCHA, "test/basket.js"), (GRADLE.format("The cart > adds FAILED"), "CartTest.java")]
)
def test_a_title_that_names_no_file_gets_it_from_the_stack(log, file):
    assert [test.file for test in read_log([log.encode()]).failed] == [file]


def test_a_dead_fork_is_reported_with_its_class():
    log = "[ERROR] The forked VM terminated without a word\n[ERROR] Crashed tests:\n[ERROR] shop.CartTest\n"
    assert [trouble.line for trouble in read_log([log.encode()]).problems] == [
        "The forked VM died in shop.CartTest."
    ]


def test_a_result_that_tap_only_quotes_is_no_failure():
    quote = "  ---\n  output: |\n    got:\n      not ok 1 - quoted\n  ...\n"
    log = f"TAP version 13\nok 1 - a\n{quote}    not ok 1 - real\n    1..1\nnot ok 2 - b\n1..2\n"
    assert outline(read_log([log.encode()])) == ({"real"}, set())
