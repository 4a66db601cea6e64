"""Every secret here is put together at run time, so that scanners find none in the repository."""

import json
import random
import string
from base64 import b64encode, urlsafe_b64encode
from textwrap import indent, wrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.reading.secrets import MOST_EXPOSURES, Exposure, find_secrets, redact

HEX = "0123456789abcdef"


def noise(length, alphabet=string.ascii_letters + string.digits, seed=1):
    return "".join(random.Random(seed).choices(alphabet, k=length))


def jwt(**claims):
    parts = [urlsafe_b64encode(json.dumps(part).encode()).decode() for part in ({"alg": "ES256"}, claims)]
    return ".".join([*(part.rstrip("=") for part in parts), f"{noise(40)}-_{noise(44, seed=2)}"])


def armour(body, label="RSA PRIVATE KEY"):
    return f"-----BEGIN {label}-----\n{body}\n-----END {label}-----"


GITHUB = "ghp_" + noise(36)
AWS = "AKIA" + noise(16, string.ascii_uppercase + "234567")
MATERIAL = "\n".join(wrap(noise(640), 64))
PASSWORD = "k7" + noise(10)
MOBILE = "139" + "5820" + "4716"
QQ = "8402" + "71935"
TOKENS = [
    ("GitHub", GITHUB),
    ("GitHub", "ghs_" + noise(36)),
    ("GitHub", "ghs_" + "48213_" + jwt(scope=noise(270))),
    ("GitHub", "github_pat_" + noise(22) + "_" + noise(59)),
    ("GitLab", "glpat-" + noise(20)),
    ("GitLab", "glpat-" + noise(40) + ".01.1a0k3x9zq"),
    ("AWS", AWS),
    ("AWS", "AKIA" + noise(16, string.ascii_uppercase)),
    ("Google", "AIza" + noise(35)),
    ("Alibaba Cloud", "LTAI" + noise(20)),
    ("Tencent Cloud", "AKID" + noise(32)),
    ("DigitalOcean", "dop_v1_" + noise(64, HEX)),
    ("Slack", "xoxb-" + "-".join([noise(12, string.digits), noise(13, string.digits), noise(24)])),
    ("Stripe", "sk_live_" + noise(24)),
    ("Anthropic", "sk-ant-" + "api03-" + noise(93) + "AA"),
    ("OpenAI", "sk-proj-" + noise(156)),
    ("OpenAI", "sk-" + noise(20) + "T3Blb" + "kFJ" + noise(20)),
    ("Hugging Face", "hf_" + noise(34, string.ascii_letters)),
    ("npm", "npm_" + noise(36)),
    ("PyPI", "pypi-" + "AgEIcHlwaS5vcmc" + noise(150)),
    ("Docker", "dckr_pat_" + noise(27)),
    ("SendGrid", "SG." + noise(22) + "." + noise(43)),
    ("", "sk-" + noise(32, HEX)),
    ("", jwt(sub="7")),
]
# The text around, the secret, its kind and its issuer.
IN_CONTEXT = [
    ("curl -H 'Authorization: Bearer {}'", noise(40), "token", ""),
    ("Authorization: Bearer {}", GITHUB, "token", "GitHub"),
    ("Authorization: token {}", noise(40, HEX), "token", ""),
    ("Authorization: Basic {}", b64encode(f"ci:{PASSWORD}".encode()).decode(), "password", ""),
    ('"api_key": "{}",', noise(32, HEX), "token", ""),
    ("AWS_SECRET_ACCESS_KEY={}", noise(20) + "/" + noise(19), "token", "AWS"),
    ("https://x-access-token:{}@github.com/o/r", GITHUB, "token", "GitHub"),
    ("https://{}@github.com/o/r", noise(40, HEX), "token", "GitHub"),
    ("https://hooks.slack.com/services/" + "T04K7QZ2M/B05N8RX3P/{}", noise(24), "token", "Slack"),
    ("https://api.telegram.org/bot{}/getMe", "6048271935:" + "AA" + noise(33), "token", "Telegram"),
    ("postgres://app:{}@db.internal:5432/app", PASSWORD, "password", ""),
    ("redis://:{}@10.2.0.4", PASSWORD + "@" + PASSWORD, "password", ""),
    ("DB_PASSWORD={}", PASSWORD, "password", ""),
    ("密码：{}", PASSWORD, "password", ""),
    ("我的QQ：{}，谢谢", QQ, "chat", "QQ"),
    ("有知道的加我qq{}", QQ, "chat", "QQ"),
    ("群里没人回，我的QQ号是{}", QQ, "chat", "QQ"),
    ("**QQ**: {}", QQ, "chat", "QQ"),
    ("ＱＱ：{}", "".join(chr(ord(digit) + 0xFEE0) for digit in QQ), "chat", "QQ"),
    ("微信：{}", MOBILE, "chat", "WeChat"),
    ("加vx {}", "lw_0473", "chat", "WeChat"),
    ("微信号：{}", "quietheron", "chat", "WeChat"),
    ("My WeChat ID is {}.", "heron_73", "chat", "WeChat"),
    ("WhatsApp me at {}", "+44 7700 900461", "chat", "WhatsApp"),
    ("Telegram: {}", "@quiet_heron", "chat", "Telegram"),
    ("联系电话：{}", MOBILE, "phone", ""),
    ("联系方式：{}", MOBILE, "phone", ""),
    ("手机 {}", "+86 " + MOBILE, "phone", ""),
    ("My phone number is {}.", "07700 900461", "phone", ""),
    ("Call me on {}", "+44 (0) 20 7946 0381", "phone", ""),
    ("Tel: {}", "(020) 7946 0381", "phone", ""),
]
CLEAN = [
    "ghp_" + "x" * 36,
    "ghp_" + noise(4) + "*" * 32,
    "ghp_" + "1234567890abcdefghijklmnopqrstuvwxyz",
    "ghs_token_is_refreshed_when_it_has_nearly_expired",
    "task-" + noise(32, HEX),
    "AKIA" + "IOSFODNN7" + "EXAMPLE",
    "ASIAPACIFICSOUTHEAST",
    "sk_test_" + noise(24),
    jwt(sub="1234567890"),
    "https://private-user-images.githubusercontent.com/1/2.png?jwt=" + jwt(iss="github.com"),
    f"https://b.s3.amazonaws.com/a?X-Amz-Credential={AWS}%2F2024",
    "Authorization: Bearer $GITHUB_TOKEN",
    "Authorization: Bearer YOUR_ACCESS_TOKEN_GOES_HERE",
    "Authorization: Basic " + b64encode(b"user:password").decode(),
    "Authorization: Basic authentication",
    "api_key = settings.oauth2_provider_api_key_v2",
    "secret: my-app-tls-certificate-2024",
    "password = base64.b64decode(value)",
    "password: ${{ secrets.PASSWORD }}",
    "password: ********",
    "https://user:password@proxy.corp:8080 https://ci:$TOKEN@git.corp https://ci:****@git.corp",
    f"postgres://app:{PASSWORD}@localhost/app",
    "ssh://git@github.com:22/o/r.git",
    f"https://github.com/o/r/commit/{noise(40, HEX)} sha256:{noise(64, HEX)}",
    "The file starts with -----BEGIN RSA " + "PRIVATE KEY----- and is refused.",
    armour("..."),
    armour(MATERIAL[:64] + "\n..."),
    armour("X" * 640),
    armour(MATERIAL, "PUBLIC KEY"),
    armour(MATERIAL, "CERTIFICATE"),
    f"pid {QQ} exited at {MOBILE}",
    f"QQ群：{QQ}",
    f"官方交流群 QQ：{QQ}",
    f"Join our QQ group: {QQ}",
    f"QQ: {QQ}（群）",
    f"qq = {QQ}",
    f"QQ: {QQ}@qq.com",
    "QQ：123456789",
    "QQ 20240317",
    "微信：8.0.33",
    "微信：iOS16",
    "WeChat: Android13",
    "my WeChat is broken",
    "Telegram: @weather_bot",
    "Join us on Telegram: @project_chat",
    "telegram_id: 604827193",
    "vx: 0.4827193",
    "手机号：139****4716",
    "手机：小米10",
    "phone: 1608271935",
    "phone: 2024-03-17 10:22:01",
    "Phone: 10.0.19041.1348",
    "phone: +1 415 555 0132",
    "iPhone 8402719",
    "Cell 8402719",
    "Line 12 shows a phone number, and line 14 a QQ number.",
]


@pytest.mark.parametrize(("issuer", "token"), TOKENS, ids=[issuer for issuer, _ in TOKENS])
@pytest.mark.parametrize(
    "frame", ["It is {}.", "`{}`", "<!-- {} -->", "test_login[a-{}]", "令牌是{}。", "a\\n{}", "\x1b[31m{}"]
)
def test_tokens_are_known_by_their_format(issuer, token, frame):
    assert find_secrets(frame.format(token)) == [Exposure("token", 1, issuer)]
    assert redact(frame.format(token)) == frame.format("[redacted]")


@pytest.mark.parametrize(("frame", "value", "kind", "issuer"), IN_CONTEXT, ids=[c[0] for c in IN_CONTEXT])
def test_other_secrets_are_known_by_the_words_around(frame, value, kind, issuer):
    assert find_secrets(frame.format(value)) == [Exposure(kind, 1, issuer)]
    assert redact(frame.format(value)) == frame.format("[redacted]")


@pytest.mark.parametrize("text", CLEAN, ids=range(len(CLEAN)))
def test_lookalikes_are_left_alone(text):
    assert find_secrets(text) == []
    assert redact(text) == text


@pytest.mark.parametrize(
    "key",
    [
        armour(MATERIAL),
        armour(noise(64), "PRIVATE KEY"),
        armour(f"Version: 2\n\n{MATERIAL}\n=k3Zq", "PGP PRIVATE KEY BLOCK"),
        armour(MATERIAL, "OPENSSH PRIVATE KEY").replace("\n", "\\n"),
        indent(armour(MATERIAL), "> ").removeprefix("> "),
        armour(MATERIAL).rpartition("\n")[0],
    ],
    ids=["RSA", "Ed25519", "PGP", "escaped", "quoted", "cut off"],
)
def test_a_private_key_goes_whole(key):
    assert find_secrets(f"```\n{key}\n```") == [Exposure("private_key", 2)]
    assert redact(f"```\n{key}\n```") == "```\n[redacted]\n```"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_lines_are_counted_from_one(newline):
    text = newline.join(["İ", f"{GITHUB} {GITHUB}", "", f"QQ {QQ}"])
    assert find_secrets(text) == [Exposure("token", 2, "GitHub"), Exposure("chat", 4, "QQ")]


def test_the_list_is_bounded_and_redaction_is_not():
    text = f"{GITHUB}\n" * 500
    assert len(find_secrets(text)) == MOST_EXPOSURES
    assert redact(text) == "[redacted]\n" * 500


PIECES = [token for _, token in TOKENS] + [frame.format(value) for frame, value, _, _ in IN_CONTEXT]
PIECES += [*CLEAN, armour(MATERIAL), *" \n`[]():@-_.", "\r\n", "\ud800"]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=12).map("".join)


@given(texts)
def test_nothing_is_left_to_find_after_redaction(text):
    redacted = redact(text)
    assert find_secrets(redacted) == []
    assert redact(redacted) == redacted
    assert (redacted != text) == bool(find_secrets(text))


@given(texts)
def test_redaction_keeps_backticks_and_brackets(text):
    rest = redact(text).replace("[redacted]", "")
    assert [mark for mark in rest if mark in "`[]"] == [mark for mark in text if mark in "`[]"]


@given(texts, texts)
def test_no_surroundings_hide_a_token(before, after):
    token = "gho_" + noise(36, seed=3)
    assert token not in redact(f"{before} {token} {after}")
