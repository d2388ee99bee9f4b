import re
from html import unescape

from hypothesis import given, settings
from hypothesis import strategies as st

from grader.reports.highlight import highlighted_lines
from grader.reports.plain import printable

SCRAPS = ['"""', "'''", '"', "'", "\n", "def f", "#", "<b>", "&amp;", "\\", "f'{", "}", "变量", " "]
SCRAPS += ["\t", "\x0c", "\u2028", "1e3", "import ", "class ", "\ufeff"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(SCRAPS), max_size=25).map("".join))
def test_every_line_keeps_its_text_and_closes_its_tags(source):
    lines = highlighted_lines(source)
    bare = [re.sub(r'<span class="\w">([^<]*)</span>', r"\1", line) for line in lines]
    assert not any("<" in line for line in bare)
    assert [*map(unescape, bare)] == printable(source).split("\n")


def test_a_docstring_is_a_string_on_every_line():
    lines = highlighted_lines('def 熵():\n    """One\n    def two\n    """\n    return 1')
    assert lines[0] == '<span class="k">def</span> <span class="f">熵</span>():'
    assert lines[2] == '<span class="s">    def two</span>'
    assert lines[4] == '    <span class="k">return</span> <span class="n">1</span>'


def test_pasted_data_is_shown_plain():
    data = f"X = {list(range(1000))}"
    assert highlighted_lines(data) == [data]
