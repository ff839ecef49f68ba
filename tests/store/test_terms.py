import sys

from hypothesis import given, settings
from hypothesis import strategies as st

from chunkwright.store.terms import find_terms, term_string
from tests.store.samples import by_keyword, put


def test_terms_are_those_that_stored_files_hold():
    """If this fails, existing stores no longer match queries: the format version has to change."""
    terms = [term.text for term in find_terms("醫療费 Café's RUNNING costs is 1,200.5元 x<sup>2</sup>")]
    assert " ".join(terms) == "医 医疗 疗 疗费 费 cafe run cost is 1,200.5 元 x 2"


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(["醫", "疗", "⽤", "Costs", "'s", "1,2", "<sup>", " "]) | st.text(max_size=3))
)
def test_the_index_and_a_query_get_the_same_terms(pieces):
    text = "".join(pieces)
    assert term_string(text) == " ".join(term.text for term in find_terms(text))


def test_every_character_that_folds_to_punctuation_can_be_searched(tmp_path, opened):
    store = opened(str(tmp_path / "store.db"))
    letters = [chr(code) for code in range(0x80, sys.maxunicode) if chr(code).isalnum()]
    odd = [letter for letter in letters for term in find_terms(letter) if not term.text.isalnum()]
    assert "½" in odd
    put(store, "a.pdf", ["tide"])
    for start in range(0, len(odd), 100):
        assert by_keyword(store, " ".join(["tide", *odd[start : start + 100]])) == ["tide"]
