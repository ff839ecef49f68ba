"""Symbol fonts put their signs at the codes of other characters. A ticked box is a contract's answer."""

import re
from functools import lru_cache

_UNKNOWN = "\ufffd"
_PRIVATE_USE = 0xF000
_CODES = range(0x20, 0x100)
# Each row starts at its code. Unicode tells many weights of box, tick, bullet and arrow apart;
# these are the ones that people type and search for.
_ROWS = {
    "symbol": {
        0x20: " !∀#∃%&∋()∗+,−./0123456789:;<=>?",
        0x40: "≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_",
        0x60: "‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
        0xA0: "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵",
        0xC0: "ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓",
        0xE0: "◊⟨®©™∑",
        0xF1: "⟩∫",
    },
    "wingdings": {
        0x20: " 🖉✂✁👓🕭🕮🕯🕿✆🖂🖃📪📫📬📭🗀🗁🗎🗏🗐🗄⌛🖮🖰🖲🖳🖴🖫🖬✇✍",
        0x40: "🖎✌🖏👍👎☜☞☝☟🖐☺😐☹💣🕱🏳🏱✈☼🌢❄🕆✞🕈✠✡☪☯🕉☸♈♉",
        0x60: "♊♋♌♍♎♏♐♑♒♓🙰🙵●○■☐☐❑❒◆◆◆❖◆☒⮹⌘🏵🏶🙶🙷",
        0x80: "🄋➀➁➂➃➄➅➆➇➈➉🄌➊➋➌➍➎➏➐➑➒➓🙢🙠🙡🙣🙞🙜🙝🙟·•",
        0xA0: "▪○○○◉◎○▪☐🟁🟅★🟋🟏🟓🟑⯐⌖⯎⯏⯑✪✰🕐🕑🕒🕓🕔🕕🕖🕗🕘",
        0xC0: "🕙🕚🕛⮰⮱⮲⮳⮴⮵⮶⮷🙪🙫🙕🙔🙗🙖🙐🙑🙒🙓⌫⌦⮘➢⮙⮛⮈⮊⮉⮋←",
        0xE0: "→↑↓↖↗↙↘←→↑↓↖↗↙↘⇦⇨⇧⇩⬄⇳⬁⬀⬃⬂🢬🢭✗✓☒☑",
    },
    "wingdings2": {
        0x20: " 🖊🖋🖌🖍✄✀🕾🕽🗅🗆🗇🗈🗉🗊🗋🗌🗍📋🗑🗔🖵🖶🖷🖸🖭🖯🖱🖒🖓🖘🖙",
        0x40: "🖚🖛👈👉🖜🖝🖞🖟🖠🖡👆👇🖢🖣🖑✗✓☒☑☒☒⮾⮿🛇⦸🙱🙴🙲🙳‽🙹🙺",
        0x60: "🙻🙦🙤🙥🙧🙚🙘🙙🙛⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿",
        0x80: "☉🌕☽☾⸿✝🕇🕜🕝🕞🕟🕠🕡🕢🕣🕤🕥🕦🕧🙨🙩·•●●○○○○⊙⦿▪",
        0xA0: "▪■■☐☐☐☐🞔▣🞕🞖◆◆◆◆◇🞚◈🞛🞜◆◆◆◆◊🞠◖◗⯊⯋■◆",
        0xC0: "⬟⯂⬣⬢⯃⯄🞡🞢🞣🞤🞥🞦🞧✗✗✗✗✗✗✗🞯🞰🞱🞲🞳🞴🞵🞶🞷🞸🞹🞺",
        0xE0: "🞻🞼🞽🞾🞿🟀🟂🟄🟆🟉🟊✶🟌🟎🟐🟒✹🟃🟇✯🟍🟔⯌⯍※⁂",
    },
    "wingdings3": {
        0x20: " ←→↑↓↖↗↙↘⭰⭲⭱⭳⭶⭸⭻⭽⭤⭥⭪⭬⭫⭭⭍⮠⮡⮢⮣⮤⮥⮦⮧",
        0x40: "⮐⮑⮒⮓⮀⮃⭾⭿⮄⮆⮅⮇⮏⮍⮎⮌⭮⭯⎋⌤⌃⌥␣⍽⇪⮸🢠🢡🢢🢣🢤🢥",
        0x60: "🢦🢧🢨🢩🢪🢫🡐🡒🡑🡓🡔🡕🡗🡖🡘🡙▲▼△▽◀▶◁▷◣◢◤◥🞀▶🞁",
        0x80: "🞃⯅⯆⯇▶⮜➢⮝⮟🠐🠒🠑🠓🠔🠖🠕🠗🠘🠚🠙🠛🠜🠞🠝🠟🠀🠂🠁🠃🠄🠆🠅",
        0xA0: "🠇🠈🠊🠉🠋🠠🠢🠤🠦🠨🠪🠬🢜🢝🢞🢟🠮🠰🠲🠴🠶🠸🠺🠹🠻🢘🢚🢙🢛🠼🠾🠽",
        0xC0: "🠿🡀🡂🡁🡃🡄🡆🡅🡇⮨⮩⮪⮫⮬⮭⮮⮯←→↑↓↖↗↙↘←→↑↓↖↗↙",
        0xE0: "↘🢀🢂🢁🢃🢄🢅🢇🢆🢐🢒🢑🢓🢔🢖🢕🢗",
    },
    "webdings": {
        0x20: " 🕷🕸🕲🕶🏆🎖🖇🗨🗩🗰🗱🌶🎗🙾🙼🗕🗖🗗⏴▶⏶⏷⏪⏩⏮⏭⏸⏹⏺🗚🗳",
        0x40: "🛠🏗🏘🏙🏚🏜🏭🏛🏠🏖🏝🛣🔍🏔👁👂🏞🏕🛤🏟🛳🕬🕫🕨🔈🎔🎕🗬🙽🗭🗪🗫",
        0x60: "⮔✔🚲☐🛡📦🛱■🚑🛈🛩🛰🟈🕴●🛥🚔🗘✗❓🛲🚇🚍⛳⦸⊖🚭🗮⏐🗯🗲",
        0x80: "🚹🚺🛉🛊🚼👽🏋⛷🏂🏌🏊🏄🏍🏎🚘🗠🛢💰🏷💳👪🗡🗢🗣✯🖄🖅🖃🖆🖹🖺🖻",
        0xA0: "🕵🕰🖽🖾📋🗒🗓🕮📚🗞🗟🗃🗂🖼🎭🎜🎘🎙🎧💿🎞📷🎟🎬📽📹📾📻🎚🎛📺💻",
        0xC0: "🖥🖦🖧🕹🎮🕻🕼📟🖁🖀🖨🖩🖿🖪🗜🔒🔓🗝📥📤🕳🌣🌤🌥🌦☁🌨🌧🌩🌪🌬🌫",
        0xE0: "🌜🌡🛋🛏🍽🍸🛎🛍Ⓟ♿🛆🖈🎓🗤🗥🗦🗧🛪🐿🐦🐟🐕🐈🙬🙮🙭🙯🗺🌍🌏🌎🕊",
    },
    "dingbats": {
        0x20: " ✁✂✃✄☎✆✇✈✉☛☞✌✍✎✏✐✑✒✓✔✕✖✗✘✙✚✛✜✝✞✟",
        0x40: "✠✡✢✣✤✥✦✧★✩✪✫✬✭✮✯✰✱✲✳✴✵✶✷✸✹✺✻✼✽✾✿",
        0x60: "❀❁❂❃❄❅❆❇❈❉❊❋●❍■❏❐❑❒▲▼◆❖◗❘❙❚❛❜❝❞",
        0x80: "❨❩❪❫❬❭❮❯❰❱❲❳❴❵",
        0xA1: "❡❢❣❤❥❦❧♣♦♥♠①②③④⑤⑥⑦⑧⑨⑩❶❷❸❹❺❻❼❽❾❿",
        0xC0: "➀➁➂➃➄➅➆➇➈➉➊➋➌➍➎➏➐➑➒➓➔→↔↕➘➙➚➛➜➝➞➟",
        0xE0: "➠➡➢➣➤➥➦➧➨➩➪➫➬➭➮➯",
        0xF1: "➱➲➳➴➵➶➷➸➹➺➻➼➽➾",
    },
}
_SIGNS = {
    family: {code: sign for first, row in rows.items() for code, sign in enumerate(row, first)}
    for family, rows in _ROWS.items()
}
_FAMILY = re.compile(r"^symbol(?=(?:mt)?\b)|wingdings[23]?|webdings|(?:^|(?<=zapf))dingbats")


def inserted_symbol(hex_code: str, font: str) -> str:
    try:
        code = int(hex_code, 16)
    except ValueError:
        return _UNKNOWN
    if 0x100 <= code < 0xD800:
        return chr(code)
    return signs_of(font).get(_PRIVATE_USE | code & 0xFF, _UNKNOWN)


def typed_symbols(text: str, font: str | None) -> str:
    return text.translate(signs) if font and (signs := signs_of(font)) else text


def family_of(font: str) -> str:
    """Empty for a font of letters."""
    found = _FAMILY.search(font.lower().replace(" ", ""))
    return found[0] if found else ""


@lru_cache(maxsize=1024)
def signs_of(font: str) -> dict[int, str]:
    """For `str.translate`."""
    if not (family := family_of(font)):
        return {}
    signs = _SIGNS[family]
    private = {_PRIVATE_USE | code: signs.get(code, _UNKNOWN) for code in _CODES}
    if family == "symbol":  # its plain codes are mostly the right characters already
        return private
    # Bullets and quotation marks are more likely meant as such than as the signs at their codes.
    as_windows = {ord(bytes([code]).decode("cp1252", "replace")): sign for code, sign in signs.items()}
    return (
        private | signs | {code: sign for code, sign in as_windows.items() if chr(code) not in "•‘’“”\ufffd"}
    )
