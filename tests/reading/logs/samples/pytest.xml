<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="2" failures="14" skipped="0" tests="21" time="0.106" timestamp="2026-12-25T05:58:20.432163+00:00"><testcase classname="test_a" name="test_a.d" time="0.001"><failure message="033 &#10;034     &gt;&gt;&gt; 1&#10;Expected:&#10;    2&#10;Got:&#10;    1&#10;&#10;/ci/shop/test_a.py:34: DocTestFailure">033 
034     &gt;&gt;&gt; 1
Expected:
    2
Got:
    1

/ci/shop/test_a.py:34: DocTestFailure</failure></testcase><testcase classname="test_a" name="test_ok" time="0.000" /><testcase classname="test_a" name="test_p[a - b]" time="0.001"><failure message="AssertionError: assert 'a - b' == 1">x = 'a - b'

    @pytest.mark.parametrize("x", ["a - b", "c]d", 1])
&gt;   def test_p(x): assert x == 1
                   ^^^^^^^^^^^^^
E   AssertionError: assert 'a - b' == 1

test_a.py:4: AssertionError</failure></testcase><testcase classname="test_a" name="test_p[c]d]" time="0.001"><failure message="AssertionError: assert 'c]d' == 1">x = 'c]d'

    @pytest.mark.parametrize("x", ["a - b", "c]d", 1])
&gt;   def test_p(x): assert x == 1
                   ^^^^^^^^^^^^^
E   AssertionError: assert 'c]d' == 1

test_a.py:4: AssertionError</failure></testcase><testcase classname="test_a" name="test_p[1]" time="0.001" /><testcase classname="test_a.TestB" name="test_c" time="0.000"><failure message="ValueError: bad&#10;thing">self = &lt;test_a.TestB object at 0x7f0b990fd010&gt;

    def test_c(self):
&gt;       print("FAILED something"); raise ValueError("bad\nthing")
                                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
E       ValueError: bad
E       thing

test_a.py:7: ValueError</failure></testcase><testcase classname="test_a" name="test_setup" time="0.000"><error message="failed on setup with &quot;OSError: no port&quot;">@pytest.fixture
&gt;   def broken(): raise OSError("no port")
                  ^^^^^^^^^^^^^^^^^^^^^^^^
E   OSError: no port

test_a.py:9: OSError</error></testcase><testcase classname="test_a" name="test_both" time="0.000"><failure message="assert 0">down = None

&gt;   def test_both(down): assert 0
                         ^^^^^^^^
E   assert 0

test_a.py:15: AssertionError</failure></testcase><testcase classname="test_a" name="test_both" time="0.000"><error message="failed on teardown with &quot;OSError: down&quot;">@pytest.fixture
    def down():
        yield
&gt;       raise OSError("down")
E       OSError: down

test_a.py:13: OSError</error></testcase><testcase classname="test_a" name="test_xp" time="0.000"><failure message="[XPASS(strict)] ">[XPASS(strict)] </failure></testcase><testcase classname="test_a" name="test_sub" time="0.007"><failure message="assert 1 == 0">subtests = &lt;_pytest.subtests.Subtests object at 0x7f0b98f6b190&gt;

    def test_sub(subtests):
        for i in range(3):
&gt;           with subtests.test("m", i=i): assert i == 0
                                          ^^^^^^^^^^^^^
E           assert 1 == 0

test_a.py:20: AssertionError</failure><failure message="assert 2 == 0">subtests = &lt;_pytest.subtests.Subtests object at 0x7f0b98f6b190&gt;

    def test_sub(subtests):
        for i in range(3):
&gt;           with subtests.test("m", i=i): assert i == 0
                                          ^^^^^^^^^^^^^
E           assert 2 == 0

test_a.py:20: AssertionError</failure><failure message="contains 2 failed subtests">contains 2 failed subtests</failure></testcase><testcase classname="test_a.U" name="test_e" time="0.001"><failure message="KeyError: 3">self = &lt;test_a.U testMethod=test_e&gt;

&gt;   def test_e(self): raise KeyError(3)
                      ^^^^^^^^^^^^^^^^^
E   KeyError: 3

test_a.py:28: KeyError</failure></testcase><testcase classname="test_a.U" name="test_s" time="0.004"><failure message="AssertionError: 1 != 0">self = &lt;test_a.U testMethod=test_s&gt;

    def test_s(self):
        for i in range(3):
&gt;           with self.subTest(i=i): self.assertEqual(i, 0)
                                    ^^^^^^^^^^^^^^^^^^^^^^
E           AssertionError: 1 != 0

test_a.py:27: AssertionError</failure><failure message="AssertionError: 2 != 0">self = &lt;test_a.U testMethod=test_s&gt;

    def test_s(self):
        for i in range(3):
&gt;           with self.subTest(i=i): self.assertEqual(i, 0)
                                    ^^^^^^^^^^^^^^^^^^^^^^
E           AssertionError: 2 != 0

test_a.py:27: AssertionError</failure></testcase><testcase classname="test_a.U" name="test_u" time="0.001"><failure message="AssertionError: 1 != 2">self = &lt;test_a.U testMethod=test_u&gt;

    def test_u(self):
        """Doc line."""
&gt;       self.assertEqual(1, 2)
E       AssertionError: 1 != 2

test_a.py:24: AssertionError</failure></testcase><testcase classname="test_a" name="test_flaky" time="0.000"><failure message="assert 1 &gt; 1&#10; +  where 1 = len([1])">def test_flaky():
&gt;       n.append(1); assert len(n)&gt;1
                     ^^^^^^^^^^^^^^^
E       assert 1 &gt; 1
E        +  where 1 = len([1])

test_a.py:31: AssertionError</failure></testcase></testsuite></testsuites>