import json

import pytest

from chunkwright import Evidence, Question, UsageError, read_questions

GOOD = {
    "id": 7,
    "query": "医疗费是多少",
    "within": "判决.pdf",
    "relevant": [{"file": "判决.pdf", "pages": [6]}],
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_as_windows_saves_it(tmp_path, encoding):
    path = tmp_path / "q.jsonl"
    path.write_bytes(f"\r\n{json.dumps(GOOD, ensure_ascii=False)}\r\n \r\n".encode(encoding))
    evidence = Evidence("判决.pdf", pages=(6,))
    assert read_questions(path) == [Question(7, "医疗费是多少", (evidence,), ("判决.pdf",))]


def test_gbk_is_read_where_there_is_enough_of_it_to_tell(tmp_path):
    path, query = tmp_path / "q.jsonl", "法院判决被告应当向原告支付的医疗费和误工费一共是多少"
    path.write_bytes(json.dumps(GOOD | {"query": query}, ensure_ascii=False).encode("gbk"))
    assert read_questions(path)[0].query == query
    path.write_bytes('{"id": 1, "query": "押金", "relevant": [{"file": "a.pdf"}]}'.encode("gbk"))
    with pytest.raises(UsageError, match="save it as UTF-8"):
        read_questions(path)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{'id': 8}", "not JSON"),
        ("[]", "not a JSON object"),
        ({"id": "7"}, "also on line 1"),
        ({"id": None}, '"id"'),
        ({"query": " "}, '"query"'),
        ({"relevant": []}, '"relevant"'),
        ({"relevant": [{"pages": [1]}]}, '"file"'),
        ({"relevant": [{"file": "a", "pages": [0]}]}, "counted from 1"),
        ({"relevant": [{"file": "a", "page": 3}]}, 'write "pages"'),
        ({"within": [3]}, '"within"'),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, cause):
    bad = line if isinstance(line, str) else json.dumps(GOOD | {"id": 8} | line)
    (tmp_path / "q.jsonl").write_text(f"{json.dumps(GOOD)}\n\n{bad}\n")
    with pytest.raises(UsageError, match=f"q.jsonl, line 3: .*{cause}"):
        read_questions(tmp_path / "q.jsonl")
