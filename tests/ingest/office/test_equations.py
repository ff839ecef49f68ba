import pytest

from tests.ingest.docx.making import p, read, texts


def math(name, *parts):
    inner = "".join(own if own.startswith("<") else f"<m:r><m:t>{own}</m:t></m:r>" for own in parts)
    return f"<m:{name}>{inner}</m:{name}>"


def over(top, bottom, kind="bar"):
    return math("f", f'<m:fPr><m:type m:val="{kind}"/></m:fPr>', math("num", top), math("den", bottom))


def squared(base):
    return math("sSup", math("e", base), math("sup", "2"))


def bracketed(inner):
    return math("d", math("e", inner))


@pytest.mark.parametrize(
    ("parts", "text"),
    [
        ([over("a+b", "2c")], "(a+b)/(2c)"),
        ([over("2a", "12.5")], "2a/12.5"),
        ([over("净利润", "总资产"), "×100%"], "净利润/总资产×100%"),
        ([over(bracketed("a+b"), over("c", "d"))], "(a+b)/(c/d)"),
        ([squared(over("a", "b"))], "(a/b)<sup>2</sup>"),
        ([squared(bracketed(over("a", "b")))], "(a/b)<sup>2</sup>"),
        ([squared(squared("x"))], "(x<sup>2</sup>)<sup>2</sup>"),
        ([over("1", "2"), "m", squared("v")], "(1/2)mv<sup>2</sup>"),
        (["a÷", over("b", "c")], "a÷(b/c)"),
        ([bracketed(over("n", "k", "noBar"))], "(n choose k)"),
        ([bracketed(math("box", math("e", over("n+1", "k", "noBar"))))], "((n+1) choose k)"),
        (["2", math("sPre", math("sub", "92"), math("sup", "235"), math("e", "U"))], "2 ₉₂<sup>235</sup>U"),
        (["x", math("rad", math("deg", "3"), math("e", "y"))], "x(<sup>3</sup>√y)"),
        ([math("sSub", math("e", "log"), math("sub", "2")), "8"], "log₂8"),
        ([math("sSubSup", math("e", "x"), math("sub", "i"), math("sup", "2"))], "x<sub>i</sub><sup>2</sup>"),
        ([math("nary", math("sub", "0"), math("sup", "T"), math("e", "f"))], "∫₀<sup>T</sup> f"),
        ([math("rad", math("deg"), math("e", "2")), "x"], "√2 x"),
        ([math("eqArr", math("e", "𝑥=1#", bracketed("4")))], "x=1 (4)"),
    ],
)
def test_an_equation_keeps_its_value(tmp_path, parts, text):
    assert texts(read(tmp_path, p(math("oMath", *parts)))) == [text]
