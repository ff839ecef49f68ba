import pytest

from chunkwright.model.captions import introduces_table, is_table_caption


@pytest.mark.parametrize(
    "text",
    ["Table 2. Tolls", "Table\u00a02\tTolls", "表\u30001\u3000水位", "续表3", "单位：万元", "(in millions)"],
)
def test_a_caption_or_a_unit_line_introduces_a_table(text):
    assert introduces_table(text)


@pytest.mark.parametrize(
    "text", ["Table 2 lists the tolls.", "表2是各站的水位。", "Figure 2. Tolls", "图1 水位"]
)
def test_a_reference_or_a_figures_caption_is_no_tables_caption(text):
    assert not is_table_caption(text)
    assert not introduces_table(text)
