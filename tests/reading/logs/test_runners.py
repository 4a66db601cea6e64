"""Each file in samples/ is a real runner's output on a toy project, less its longer stack traces."""

from pathlib import Path

import pytest

from bot.reading.logs import read_log

SAMPLES = Path(__file__).parent / "samples"
EXAMPLES = Path(__file__).parents[3] / "examples" / "logs"
PYTEST = "test_p test_c test_both test_xp test_sub test_e test_s test_u test_flaky test_setup"

# The failed tests' names (! marks a crash), and the kinds of trouble.
EXPECTED = {
    "bats.log": ("a_b", ""),
    "cargo-crash.log": ("dies!", ""),
    "cargo.log": ("bad res sp", ""),
    "ctest.log": ("Adds Dies! slow_one", "build"),
    "go-json.log": ("TestP/s! TestA/x_y TestOwn TestOwn/s", "compile error"),
    "go-panic.log": ("TestG!", ""),
    "go-verbose.log": ("TestA/x_y TestOwn TestOwn/s", ""),
    "go.log": ("TestP/s! TestA/x_y TestOwn TestOwn/s", "compile"),
    "googletest-crash.log": ("Adds Dies!", ""),
    "googletest.log": ("Adds V", ""),
    "gotestsum.log": ("TestA/x_y TestOwn TestOwn/s", ""),
    "gradle.log": ("adds boom flaky p classMethod", ""),
    "jest-bail.log": ("is_zero waits top_level x", ""),
    "jest.log": ("is_zero waits top_level x", "collection"),
    "maven-crash.log": ("", "crash exit"),
    "maven-reruns.log": ("SetupTest adds boom p", ""),
    "minitest.log": ("test_0001_adds_one test_a test_b", ""),
    "mocha.log": ('top_level is_zero "before_all"_hook_for_"x"', ""),
    "nextest.log": ("bad res sp dies!", ""),
    "node-spec.log": ("is_zero top_level Hook", "error"),
    "node-tap.log": ("is_zero top_level x Hook", ""),
    "nose.log": ("test_e test_s test_u", "collection"),
    "phpunit-testdox.log": ("A E D", ""),
    "phpunit.log": ("testA testE testD", ""),
    "pytest-collection.log": ("", "collection"),
    "pytest-coverage.log": ("test_c", "coverage"),
    "pytest-crash-quiet.log": ("test_b!", "incomplete"),
    "pytest-crash.log": ("test_a test_b!", ""),
    "pytest-exitfirst.log": ("test_p", ""),
    "pytest-reruns.log": ("test_c", ""),
    "pytest-sugar.log": ("test_c", ""),
    "pytest-timeout.log": ("", "timeout cut_off"),
    "pytest-verbose.log": (PYTEST, ""),
    "pytest-worker-crash.log": ("test_a test_b!", ""),
    "pytest-xdist-reruns.log": ("test_c", ""),
    "pytest.xml": (f"{PYTEST} d", ""),
    "rspec-load-error.log": ("", "collection"),
    "rspec.log": ("Cart_adds_#_one Cart_n_1 Cart_n_2", ""),
    "unittest-crash.log": ("test_a test_b!", ""),
    "unittest.log": ("test_e test_s test_u", "collection"),
    "vitest.log": ("is_zero waits top_level", "error"),
}


def read(name):
    return read_log([(SAMPLES / name).read_bytes()])


def outline(reading):
    names = {test.name.replace(" ", "_") + "!" * test.crashed for test in reading.failed}
    return names, {trouble.kind for trouble in reading.problems}


@pytest.mark.parametrize("name", sorted(path.name for path in SAMPLES.iterdir()))
def test_sample(name):
    failed, troubles = EXPECTED[name]
    assert outline(read(name)) == (set(failed.split()), set(troubles.split()))


PASSED = {
    "bats.log": 1,
    "cargo.log": 2,
    "ctest.log": 1,
    "googletest.log": 2,
    "gotestsum.log": 2,
    "jest-bail.log": 1,
    "maven-reruns.log": 4,
    "minitest.log": 0,
    "mocha.log": 2,
    "nextest.log": 2,
    "node-spec.log": 2,
    "node-tap.log": 2,
    "phpunit.log": 1,
    "pytest-sugar.log": 1,
    "pytest-verbose.log": 3,
    "rspec.log": 0,
    "unittest.log": 1,
    "vitest.log": 1,
}


@pytest.mark.parametrize(("name", "count"), PASSED.items())
def test_passes_are_counted(name, count):
    assert read(name).passed_count == count


@pytest.mark.parametrize(
    ("log", "count"),
    [
        ("Finished in 1 s\n3 examples, 0 failures, 1 pending\n\n\n3 examples, 0 failures, 1 pending\n", 2),
        ("Tests:       2 passed, 2 total\n" * 2, 4),
        (
            "Passed!  - Failed: 0, Passed: 3,\nTest summary: total: 4, failed: 0, succeeded: 3,\n",
            3,
        ),
        ("TAP version 13\nok 1 a\nok 2 b # SKIP\n1..2\n# tests 2\n# pass  2\n", 1),
        (
            "Test project /a\n1: [  PASSED  ] 9 tests.\n2/2 Test #2: b ...***Skipped   0.00 sec\n"
            "100% tests passed, 0 tests failed out of 2\n",
            1,
        ),
    ],
)
def test_no_pass_is_counted_twice_and_no_skip_at_all(log, count):
    assert read_log([log.encode()]).passed_count == count


def test_pytest_s_dots_are_no_unfinished_unittest():
    assert not read_log([b"test_cart.py ....   [100%]\n=== 4 passed in 0.1s ===\n"]).problems


@pytest.mark.parametrize(
    ("name", "test", "message"),
    [
        ("pytest-verbose.log", "test_a.py::test_p[a - b]", "AssertionError: assert 'a - b' == 1"),
        ("pytest.xml", "test_a.TestB.test_c", "ValueError: bad"),
        ("unittest.log", "test_a.U.test_e", "KeyError: 3"),
        ("maven-reruns.log", "shop.CartTest.adds", "java.lang.AssertionError: expected:<1> but was:<2>"),
        ("gradle.log", "CartTest > boom", "java.lang.IllegalStateException at CartTest.java:3"),
        ("go-verbose.log", "example.org/shop/cart.TestA/x_y", "got 1"),
        ("nextest.log", "shop::tests::bad", "assertion `left == right` failed"),
        ("jest.log", "a.test.js › Cart › total() › is zero", "boom 1"),
        ("mocha.log", "Cart › total() › is zero", "Error: boom 1"),
        ("rspec.log", "spec/a_spec.rb › Cart n 1", "RuntimeError: x"),
        ("phpunit.log", "Shop\\CartTest::testE", "Exception: x"),
    ],
)
def test_id_and_first_error_line(name, test, message):
    assert {each.id: each.message.partition("\n")[0] for each in read(name).failed}[test] == message


@pytest.mark.parametrize(
    "name", ["pytest-reruns.log", "pytest-xdist-reruns.log", "maven-reruns.log", "nextest.log"]
)
def test_a_pass_on_retry_is_no_failure(name):
    assert [test.name.removeprefix("test_") for test in read(name).flaked] == ["flaky"]


def test_stopping_early_is_noticed():
    assert read("pytest-exitfirst.log").stopped_early
    assert not read("pytest-verbose.log").stopped_early


def test_several_runners_in_one_log():
    names = ["pytest-verbose.log", "go-verbose.log", "mocha.log", "gradle.log", "rspec.log", "cargo.log"]
    together = read_log((SAMPLES / name).read_bytes() for name in names)
    assert {test.id for test in together.failed} == {test.id for name in names for test in read(name).failed}
    assert not together.problems


def test_examples():
    readings = {path.name: outline(read_log([path.read_bytes()])) for path in EXAMPLES.iterdir()}
    assert readings == {
        "pytest.log": ({"test_pays_by_card"}, set()),
        "crash.log": ({"test_gru_bidirectional!"}, set()),
        "mixed.log": ({"TestCheckout/by_card"}, {"compile"}),
    }


DOTNET = """\
Test run for /ci/Shop.Tests.dll (.NETCoreApp,Version=v8.0)
Test run for /ci/Till.Tests.dll (.NETCoreApp,Version=v8.0)
  Failed Adds(2) [< 1 ms]
  Error Message:
   Expected: 2
  Stack Trace:
     at Shop.CartTests.Adds(Int32 count) in /ci/CartTests.cs:line 9
Failed!  - Failed:     1, Passed:     3, Skipped:     0, Total:     4, Duration: 9 ms - Shop.Tests.dll
"""


def test_dotnet_waits_for_every_project():
    second = "Passed!  - Failed:     0, Passed:     1, Skipped:     0, Total:     1, Duration: 1 ms\n"
    reading = read_log([(DOTNET + second).encode()])
    assert [(test.id, test.message) for test in reading.failed] == [("Shop.CartTests.Adds(2)", "Expected: 2")]
    assert not reading.problems
    assert read_log([DOTNET.encode()]).other_failure


@pytest.mark.parametrize(("task", "failed"), [(":test", []), (":java21Test", ["adds"])])
def test_gradle_takes_only_a_pass_in_the_same_task_for_a_retry(task, failed):
    log = f"""\
> Task :test
Gradle Test Run :test > Gradle Test Executor 1 > CartTest > adds() FAILED
> Task {task}
Gradle Test Run {task} > Gradle Test Executor 2 > CartTest > adds() PASSED
2 tests completed, 1 failed
BUILD SUCCESSFUL in 4s
"""
    assert [test.name for test in read_log([log.encode()]).failed] == failed


@pytest.mark.parametrize(
    ("name", "totals", "higher"),
    [
        ("pytest-verbose.log", "13 failed", "14 failed"),
        ("unittest.log", "failures=3", "failures=4"),
        ("maven-reruns.log", "Failures: 3, Errors: 2", "Failures: 9, Errors: 2"),
        ("gradle.log", "6 failed", "7 failed"),
        ("cargo.log", "3 failed", "4 failed"),
        ("nextest.log", "4 failed", "5 failed"),
        ("jest-bail.log", "4 failed", "5 failed"),
        ("mocha.log", "3 failing", "4 failing"),
        ("rspec.log", "3 failures", "4 failures"),
        ("minitest.log", "2 failures", "3 failures"),
        ("googletest.log", "2 tests, listed", "3 tests, listed"),
        ("ctest.log", "4 tests failed", "5 tests failed"),
        ("phpunit.log", "Failures: 3", "Failures: 4"),
        ("pytest.xml", 'errors="2"', 'errors="3"'),
    ],
)
def test_totals_that_disagree_make_the_reading_incomplete(name, totals, higher):
    log = (SAMPLES / name).read_text(encoding="utf-8").replace(totals, higher)
    assert outline(read_log([log.encode()]))[1] & {"incomplete", "cut_off"}
