from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import chunkwright
from chunkwright.transfer.converting import output_paths
from tests.files import write_docx, write_pdf


def written(out):
    return {path.relative_to(out).as_posix(): path.read_text().strip() for path in out.rglob("*.*")}


def test_outputs_mirror_the_folder_and_namesakes_keep_apart(docs, tmp_path):
    write_pdf(docs / "a.pdf", "Almonds are brown.")
    other = write_docx(tmp_path / "other" / "b.docx", "Berries are blue.")
    assert chunkwright.convert(docs, other, docs / "a.pdf", out=tmp_path / "out", jobs=2).ok
    assert written(tmp_path / "out") == {
        "a.docx.md": "Apples are red.",
        "a.pdf.md": "Almonds are brown.",
        "b.docx.md": "Bananas are yellow.",
        "b.docx-2.md": "Berries are blue.",
        "sub/c.md": "Cherries are dark.",
    }


def test_a_failed_file_leaves_its_earlier_output_alone(docs, tmp_path):
    chunkwright.convert(docs / "a.docx", out=tmp_path / "out", jobs=1)
    (docs / "a.docx").write_text("broken")
    assert not chunkwright.convert(docs / "a.docx", out=tmp_path / "out", jobs=1).ok
    assert written(tmp_path / "out") == {"a.md": "Apples are red."}


FILES = st.tuples(
    st.sampled_from(["/x", "/y", "/out"]),
    st.sampled_from(["a", "A", "a.pdf", "a.pdf-2"]),
    st.sampled_from([".pdf", ".PDF", ".docx", ".md"]),
).map(lambda parts: Path(parts[0], parts[1] + parts[2]))


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(FILES, unique=True))
def test_no_output_is_another_output_or_an_input(files):
    outputs = output_paths({file: file.parent for file in files}, Path("/out"))
    names = {str(output).lower() for output in outputs.values()}
    assert len(names) == len(files)
    assert names.isdisjoint(str(file).lower() for file in files)
    assert outputs == output_paths({file: file.parent for file in reversed(files)}, Path("/out"))


def test_an_earlier_runs_output_is_not_converted_again(tmp_path):
    write_docx(tmp_path / "a.docx", "Text.")
    chunkwright.convert(tmp_path, out=tmp_path, jobs=1)
    with pytest.raises(chunkwright.UsageError, match="folder of its own"):
        chunkwright.convert(tmp_path, out=tmp_path, jobs=1)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.docx", "a.md"]
