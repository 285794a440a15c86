import pytest

from validation.documents.mathml import mathml


@pytest.mark.parametrize(("name", "tab"), [("aligned", "&"), ("gathered", "")])
def test_a_display_of_two_lines_has_two_rows(name, tab):
    typeset = mathml(rf"\begin{{{name}}} a {tab}= b \\ c {tab}= d \end{{{name}}}", display=True)
    assert typeset.count("<mtr>") == 2
    assert "&amp;" not in typeset
