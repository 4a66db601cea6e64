"""What surrounds the tests: steps, wrappers, crashes and a maintainer's patterns."""

import pytest

from bot.reading.logs import error_signature, read_log

TESTS = """\
=== test session starts ===
=== short test summary info ===
FAILED tests/test_cart.py::test_adds - assert 1 == 2
=== 1 failed, 3 passed in 0.10s ===
"""
COMPILE_ERROR = "cart.c:3:1: error: expected ';'\n"


def read(text, **options):
    return read_log([text.encode()], **options)


def kinds(text, **options):
    return {trouble.kind for trouble in read(text, **options).problems}


def step(command, output="", code=0):
    ending = f"##[error]Process completed with exit code {code}.\n" if code else ""
    return f"##[group]Run {command}\n{command}\nshell: /usr/bin/bash -e {{0}}\n##[endgroup]\n{output}{ending}"


def job(*steps):
    return f"Current runner version: '2.320.0'\n{''.join(steps)}Cleaning up orphan processes\n"


def test_a_later_step_that_fails_is_left_to_the_caller():
    reading = read(job(step("make"), step("pytest || true", TESTS), step("./report", "1 red test\n", 1)))
    assert [(test.name, test.step) for test in reading.failed] == [("test_adds", 2)]
    assert reading.failed_steps == ((3, "Run ./report"),)
    assert not reading.other_failure


def test_a_real_error_in_a_later_step_is_trouble():
    assert kinds(job(step("pytest", TESTS, 1), step("cc cart.c", COMPILE_ERROR, 1))) == {"compile"}


def test_a_step_that_failed_before_the_tests_is_trouble():
    assert kinds(job(step("./lint", code=1), step("pytest", TESTS, 1))) == {"exit"}


def test_errors_in_a_step_that_succeeded_are_noise():
    assert not kinds(job(step("./configure", f"##[error]{COMPILE_ERROR}"), step("pytest", TESTS, 1)))


def test_a_swallowed_exit_code_hides_no_error():
    assert kinds(job(step("make -k || true", COMPILE_ERROR + TESTS), step("./report", code=1))) == {"compile"}


def test_a_scripts_own_group_is_no_step():
    output = f"{COMPILE_ERROR}##[group]Run the tests\n{TESTS}##[endgroup]\n"
    reading = read(job(step("./ci", output, 1)))
    assert reading.failed_steps == ((1, "Run ./ci"),)
    assert reading.other_failure


def test_errors_that_tests_print_are_noise():
    assert not kinds(TESTS.replace("=== short", f"{COMPILE_ERROR}Segmentation fault\n=== short"))


@pytest.mark.parametrize(
    ("ending", "kind"),
    [
        ("##[error]The action 'Test' has timed out after 5 minutes.", "timeout"),
        ("##[error]The operation was canceled.", "cancelled"),
        ("Post job cleanup.\n##[error]The cache could not be saved", "exit"),
        ("Cancelling nested steps due to timeout", "timeout"),
        ("./ci: line 3:  412 Killed    ./benchmark", "crash"),
        ("script returned exit code 139", "crash"),
        ("ERROR: No matching distribution found for cart", "install"),
        ("cart.py:1:1: F401 'os' imported but unused", "lint"),
        ("12 tests, 2 failures", "incomplete"),
        ("make: *** [test] Error 1\nmake: *** [docs] Error 2", "exit"),
        ("py: exit 1 (1.2 seconds) > pytest\ndocs: exit 2 (0.4 seconds) > sphinx-build", "exit"),
        ('The command "pytest" exited with 1.\nThe command "./docs" exited with 1.', "exit"),
    ],
)
def test_other_failures_beside_failed_tests(ending, kind):
    assert kinds(f"{TESTS}{ending}\n") == {kind}


def test_wrappers_only_pass_a_failure_on():
    assert not kinds(f"{TESTS}make[1]: *** [test] Error 1\nmake: *** [all] Error 2\nFinished: FAILURE\n")


def test_a_test_left_running_crashed_only_if_something_says_so():
    running = "test_cart.test_adds ... ok\ntest_cart.test_pays ... "
    reading = read(f"{running}\nscript returned exit code 1\n")
    assert [(test.id, test.crashed) for test in reading.failed] == [("test_cart.test_pays", True)]
    assert reading.stopped_early
    assert not reading.problems
    assert kinds(running) == {"cut_off"}
    assert "timeout" in kinds(f"{running}\nscript returned exit code 124\n")


@pytest.mark.parametrize("rest", ["", "test_cart.test_pays ... "])
def test_a_crash_that_the_runner_outlived_explains_no_cut(rest):
    log = f"test_cart.test_forks ... Segmentation fault\nok\n{rest}"
    assert "cut_off" in kinds(log)
    assert not read(log).failed


def test_a_wrapper_passes_a_crash_on_once():
    log = "test_cart.test_pays ... Segmentation fault\nmake: *** [test] Error 139\n"
    assert not kinds(log)
    assert kinds(log + "make: *** [docs] Error 2\n") == {"exit"}


def test_a_maintainers_pattern_names_an_unknown_runners_tests():
    log = "BAD cart/adds\nBAD till/pays\n3 tests, 2 failures\nscript returned exit code 1\n"
    reading = read(log, failed_test_patterns=[r"^BAD (\S+)$"])
    assert [test.id for test in reading.failed] == ["cart/adds", "till/pays"]
    assert not reading.problems
    assert kinds(log, failed_test_patterns=[r"^BAD (cart\S+)"]) == {"incomplete"}


def test_watch_gives_each_patterns_last_hit_outside_the_script():
    log = job(step("echo 503"), step("./fetch", "got 503 once\ngot 503 twice\n\nbye\n", 1))
    after = ("bye", "##[error]Process completed with exit code 1.")
    assert read(log, watch=["503", "never"]).matched == (("503", "got 503 twice", 2, after),)


def test_a_bad_pattern_is_reported():
    assert kinds(TESTS, watch=["(unclosed"]) == {"pattern"}


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("no answer from 10.0.0.1:4312 after 2.5s", "no answer from localhost:80 after 31s"),
        ("cannot open /tmp/a1/cart.db", "cannot open C:\\Temp\\till.db"),
        ("<Cart at 0x7f3a> is not Cart@1b6d35", "<Cart at 0xbeef> is not Cart@ffe0a1"),
        ("got [1.5, -2e-07]", "got [ 3.0,  4.1, 5]"),
    ],
)
def test_the_same_failure_has_one_signature(a, b):
    assert error_signature(a) == error_signature(b)


def test_different_failures_have_different_signatures():
    messages = ["KeyError: 3", "OSError: 3", "AssertionError:\nShapes differ", "AssertionError:\nNot close"]
    assert len(set(map(error_signature, messages))) == len(messages)
