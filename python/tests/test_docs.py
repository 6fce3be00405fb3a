"""The examples in the docs and in the docstrings."""

import doctest
import re
from pathlib import Path

import pytest

import semira
from semira import _graph, _table, _together

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("module", [semira, semira.algebra, _graph, _table, _together])
def test_docstrings(module):
    outcome = doctest.testmod(module)
    assert outcome.attempted > 0
    assert outcome.failed == 0


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/networkx.md"])
def test_a_pages_examples(page):
    blocks = re.findall(r"```pycon\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, page, page, 0)
    outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert outcome.attempted > 0
    assert outcome.failed == 0
