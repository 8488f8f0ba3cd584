import html

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ontobeam.transforms.formats.markup import without_markup


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Ca<sup>2+</sup> and CO<inf>2</INF>", "Ca2+ and CO2"),
        ("<h4>Aims</h4>To treat.<h4>Methods</h4> We did.", "Aims To treat. Methods We did."),
        ("<jats:p>In <jats:italic toggle='yes'>E. coli</jats:italic>.</jats:p>", "In E. coli."),
        ("One.<br>Two.<ovid:br/>Three.<p>Four.", "One. Two. Three. Four."),
        ('<a href="https://example.org/?a=1">Gout</a>', "Gout"),
        ("Crohn&amp;#039;s &#x3b2; &amp;amp; p &lt; 0.05", "Crohn's β & p < 0.05"),
        ("<i>p</i><0.05 and <i>n</i>>3", "p<0.05 and n>3"),
        ("IL-1<U+03B2>", "IL-1β"),
        ("<![CDATA[Gout]]>", "Gout"),
        ("&#xD800;&#9999999;", "\ufffd\ufffd"),
    ],
)
def test_markup_is_what_it_stands_for(written, meant):
    assert without_markup(written) == meant


@pytest.mark.parametrize(
    "text",
    [
        "p < 0.05 and n > 3",
        "a<b and c>d",
        " 0.01<p<0.05, or >0.1\n",
        "Apoe<tm1Unc> and H2<b> mice",
        "R&D; H&E staining; ?a=1&copy=2",
    ],
)
def test_what_only_looks_like_markup_stays(text):
    assert without_markup(text) == text


@settings(derandomize=True, deadline=None, max_examples=80)
@given(st.text("ab1 <>&=\"'β").map(str.strip))
def test_an_escaped_text_comes_back(text):
    assert without_markup(f"<div>{html.escape(text)}</div>") == text
