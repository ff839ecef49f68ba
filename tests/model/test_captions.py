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


@pytest.mark.parametrize(
    "text",
    [
        "编制单位：河西仓储公司 2024年3月31日 单位：元",
        "2023年1—3月编制单位：河西仓储公司",
        "（除另有说明外，金额单位均为人民币千元）",
        "$ and shares in millions, except per share amounts",
        "Three months ended March 31, 2024",
        "RMB’000",
    ],
)
def test_a_unit_a_period_or_a_preparer_introduces_a_table(text):
    assert introduces_table(text)


@pytest.mark.parametrize(
    "text",
    [
        "2024年3月31日，公司迁至河西。",
        "In March 2024 the weir was rebuilt.",
        "资产为0（单位：元），占比为0。",
    ],
)
def test_a_sentence_with_a_date_or_a_unit_does_not(text):
    assert not introduces_table(text)
