"""The words in which people speak of tests, failure and chance."""

import re


def words(english: str, unspaced: str = "") -> re.Pattern[str]:
    """Whole words (`~` is a space or hyphen), and those of scripts that put no spaces between words."""
    spaced = "|".join(english.split()).replace("~", "[ -]")
    choices = [rf"(?<![a-z0-9_])(?:{spaced})(?![a-z0-9_])", *unspaced.split()]
    return re.compile("|".join(choices), re.IGNORECASE)


def quote(match: re.Match[str]) -> str:
    return f'"{match[0].strip()[:40]}"'


NAME = "TESTNAME"
"""Stands for a test's name in a sentence, so that `test-random-seed` does not say "random"."""

FLAKY = words(
    r"(?:de-?)?flac?k(?:e?y|ie|ier|iest|e?[iy]ness?|e?ily|e?ing|e[sd]?) flakky flanky intermittents",
    "フレーキー フレイキー 플래키 флак",
)
TESTS = words(
    rf"""(?:unit|doc|py|g|c|j|smoke)?tests? test~?(?:case|suite)s? specs? e2e ut unittests? {NAME}
    rspec jest vitest mocha cypress playwright junit karma selenium teste?s pruebas?""",
    """单测 單測 单元测试 單元測試 集成测试 用例 测试(?=随机|偶|不稳|有时|失败) 測試(?=隨機|偶|不穩|有時|失敗)
    テスト(?!環境|サーバ|データ) 테스트 тест""",
)
CI = words(
    r"""ci cicd ci/cd travis(?:-?ci)? circle-?ci appveyor jenkins buildkite buildbots? trybots? prow
    github~actions gha presubmits? merge~queue""",
    "流水线 持续集成",
)
FAILS = words(
    r"""fail(?:s|ed|ing|ures?)? error(?:s|ed|ing)? time[sd]?~?outs? timing~out hang(?:s|ing)? hung stuck
    crash(?:es|ed|ing)? segfault(?:s|ing)? segmentation~fault panic(?:s|ked|king)? deadlock(?:s|ed)?
    break(?:s|ing|ages?)? broken red abort(?:s|ed)? throws \w{1,40}(?:error|exception) freezes
    (?:not|n.t)~(?:always~)?pass(?:ing)? (?:does|do)n.t~(?:always~)?pass falla\w{0,2} falha\w{0,2}
    [ée]chou\w{1,3} fehl\w{0,10}""",
    """失败 失敗 出错 出錯 错误 錯誤 报错 挂 掛 超时 不过 不通过
    落ち こけ コケ エラー タイムアウト 通らな 실패 пада""",
)
# These say "flaky" only beside a word for failure.
SOMETIMES = words(
    r"""interm[ia]t+[ae]nt(?:ly)? sporadic(?:al)?(?:ly)? oc+as+ional+y? on~occasion some~?times? randomly
    at~random random(?=(?:~[\w.]{1,15}){0,3}~(?:fail|error|time|crash|hang|segf|break)) spurious(?:ly)?
    transient(?:ly)? periodically rare(?:ly)? seldom (?:in)?frequent(?:ly)? often regularly irregularly
    time~to~time now~and~(?:then|again) every~so~often once~in~a~while at~times on~and~off
    inconsistently unpredictabl[ey] erratic(?:ally)? (?:non|in|un)-?deterministic(?:al)?(?:ly)?
    probabilistic(?:ally)? stochastic(?:ally)? (?:low|small|some)~(?:probability|chance)
    (?:not|n.t)~(?:always|every~time|consistently) (?:does|do)n.t~(?:always|fail~every)
    under~(?:\w+~)?(?:load|stress)
    (?:\d{1,3}~?%|half|some|most|\d/\d{1,3})~of~(?:the~)?(?:time|runs|builds)
    (?:\d{1,3}|one|once)~(?:times?~)?(?:in|out~of)~(?:every~)?(?:\d{1,5}|two|three|five|ten)(?!~tests|\.\d)
    every~(?:other|second|third|few)~(?:time|run|build)s? al[ée]atoire\w{0,4} aleat[oó]ri\w{1,6} parfois
    intermitente\w{0,5} manchmal sporadisch a~veces""",
    """随机(?!数|种子) 隨機(?!數|種子) 偶[现現发發尔爾然] 有[时時] 概率 几率 機率 间歇 間歇 时不时 不定[时期]
    たまに 時々 ときどき 時折 稀に まれに ランダムに 確率 ことがある 간헐 가끔 иногда""",
)
# These say it alone, when said of a test.
UNSTABLE = words(
    r"""(?<!debian~)(?<!nixos~)[ui]nstable(?!~(?:features?|apis?|branch|channel|release|sort|flag|option))
    instabilit(?:y|ies) unreliable not~(?:stable|reliable|deterministic) racy racey
    (?:non|in|un)~?determinis(?:tic|m) flapp(?:ing|y) flaps flicker(?:ing|y) heisen\w{1,8} brittle
    (?:order|timing|time)~(?:dependent|sensitive)
    intermittent inconsistent(?=~(?:\w+~){1,2}(?:results?|fail|pass)) races?(?:~conditions?)?(?=~in)
    inestables? inst[aá]ve(?:l|is) instabile?""",
    "不稳定 不穩定 不安定 时好时坏 불안정 нестабильн",
)
BY_CIRCUMSTANCE = words(
    r"""midnight time~of~(?:the~)?day (?:certain|some|particular|specific)~(?:random~)?seeds?
    depend(?:s|ing|ent)?~on~(?:the~)?(?:\w+~)?(?:order|timing|seed)
    pass(?:es)?~(?:in~isolation|when~run~alone) (?:a~couple~of|a~few|several)~times~now"""
)
RERUN = words(
    r"""re-?r[au]n(?:s|ning)? retr(?:y|ies|ied|ying) re-?trigger(?:ed|ing)? restart(?:s|ed|ing)?
    rebuild(?:ing)? (?:second|2nd|next|subsequent|another)~(?:run|attempt|try|time)s?
    r[au]n(?:ning)?~(?:it~|them~)?again""",
    "重跑 重试 重試 重新运行 再実行 リトライ",
)
RECOVERS = words(
    r"""pass(?:es|ed|ing)? succe(?:eds?|eded|ss|ssful(?:ly)?) green works?
    (?:fix|resolve)(?:e?[sd])?~(?:it|this|the) gone away""",
    "通过 通過 成功 通る 通り",
)
UNRELATED = words(
    r"""unrelated~(?:\w{1,15}~)?(?:prs?|pull|changes?|updates?|commits?|patch)
    (?:it.s|is|seems|looks)~unrelated
    (?:unrelated|not~related)~to~(?:my|the|this|that)~(?:pr|pull|changes?|commit|patch)
    (?:pr|commit|change)~(?:that|which)~only""",
    "无关的?(?:PR|修改) 関係ない",
)
ALWAYS = words(
    r"""(?<!not~)(?<!n.t~)(?<!almost~)(?:always|consistently|reliably)~(?:fail\w{0,3}|broken)
    (?<!not~)(?<!n.t~)fail(?:s|ing|ed)?~(?:always|consistently|deterministically|reliably)
    (?<!not~)(?<!n.t~)fail(?:s|ing|ed)?~(?:on~)?every~(?:single~)?(?:time|run)
    (?:not|n.t|no~longer)~(?:an?~|just~)?(?:flake?y|flake|intermittent|random) consistent~failures?""",
    "必现 必現 每次都 稳定复现 必ず失敗 常に失敗",
)
TROUBLE = words(r"fix\w* investigat\w+ debug disabled? skip quarantine re-?enable problems? issues? race")
PASSES = words(
    r"pass(?:es|ed|ing)? succe(?:eds?|eded) works fine ok green stable skipped unaffected not~affected",
    "通过 通過 正常 成功",
)
