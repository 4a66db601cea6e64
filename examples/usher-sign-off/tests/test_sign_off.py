import pytest
from usher_sign_off import SignOff, sign_off, vouch

from bot.api import Passed, Problem, Skipped, Unavailable
from bot.testing import FakeContext, check, pull_request, run_command

SIGNED = "Add a layer\n\nSigned-off-by: Contributor <contributor@example.org>"


async def test_signed_commits_and_merges_pass():
    ctx = FakeContext(commit_messages=[SIGNED, "Merge branch 'main' into feature"])

    assert await check(sign_off, pull_request(), ctx=ctx) == [Passed("Every commit is signed off.")]


async def test_an_unsigned_commit_is_named():
    ctx = FakeContext(commit_messages=[SIGNED, "Thank @everyone\n\nAt length."])

    label, problem = await check(sign_off, pull_request(), SignOff(label="dco"), ctx)

    assert label.name == "dco"
    assert "1 of 2" in problem.summary
    assert "- `Thank @everyone`\n" in problem.fix


async def test_vouching_lasts_until_the_next_push():
    ctx = FakeContext(commit_messages=["Fix a typo"])

    await run_command(vouch, pull_request(), ctx=ctx)

    assert isinstance((await check(sign_off, pull_request(), ctx=ctx))[-1], Skipped)
    assert isinstance((await check(sign_off, pull_request(head_sha="b" * 40), ctx=ctx))[-1], Problem)


async def test_authors_cannot_vouch_for_themselves():
    with pytest.raises(PermissionError):
        await run_command(vouch, pull_request(author="contributor"), sender="contributor")


async def test_an_outage_blames_nobody():
    with pytest.raises(Unavailable):
        await check(sign_off, pull_request(), ctx=FakeContext(down=["github"]))
