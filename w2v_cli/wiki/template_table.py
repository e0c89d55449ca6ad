"""The templates that carry a sentence's words. To add one, put its name in a row, or add a row.

Names are in lower case, with commas between them. A name that ends in `:` is a parser function;
one that ends in `-*` stands for all that start that way.
"""

from w2v_cli.wiki import renderers as render
from w2v_cli.wiki.renderers import Renderer, first_of, fixed, form, glossed, joined
from w2v_cli.wiki.vocabulary import CHINESE_COUNTRIES

_COUNTRIES = {code: fixed(code.upper(), zh=name) for code, name in CHINESE_COUNTRIES.items()}

_ROWS: dict[str, Renderer] = {
    # Regional wording
    "noteta, ta, notea, noteat, 全文字词转换, 全文字詞轉換": render.conversion_rules,
    "地区用词, 地區用詞, 地区用词2, 地區用詞2, 地区用词3, 地區用詞3": render.regional_word,
    "forceconvert, zh-hans, zh-hant, zh-cn, zh-tw, zh-hk, 简体, 繁体, 簡體, 繁體": first_of(1),
    # Other languages
    "lang, langx, llang, langwithname, rtl-lang, wikt-lang, script, native name lang": first_of(
        "text", 2
    ),
    "lang-*, script/*, lj, ljp, nihongo2, nq, nastaliq, native name, kaiti, 楷体, 楷體": first_of(
        "text", 1
    ),
    "zh, lang-zh, chinese-name, 중국어": first_of("c", "s", "t", "zh", 1, "p"),
    "transl, transliteration, tlit, native phrase": render.last,
    "nihongo, nihongo3, nihongo foot, 日文, 日语, 日語": glossed(1, 2, 3),
    "jpn, japanese, jp": lambda call: call.get("j", 1) or _COUNTRIES["jpn"](call),
    "korean, 韓, 韩, 韓語, 韩语, ko-hhrm": first_of("hangul", "諺文", "谚文", "hanja", 1),
    "vie": lambda call: call.get("v", "q", 1) or _COUNTRIES["vie"](call),
    "ruby, ruby-*, rubyh, 注音, zy, photrans, 僻字, 罕用字, 缺字, 루비": first_of(1),
    "ipa": render.last,
    "ipa link, ipalink, ipablink, ipaslink, unicode, polytonic, pinyin, 拼音": first_of(1),
    # Links
    "link-*, le, lk, ld, lf, ilh, internal link helper/*, ilh/*": first_of("d", 3, 1, 2),
    "tsl, translink": first_of(4, 3, 2),
    "ill, illm, interlanguage link, interlanguage link multi": render.foreign_link,
    "link-wd, wikidatalink, illwd": first_of("label", 2),
    "임시링크, annotated link": first_of(1),
    "url": first_of(2),
    "section link, slink": joined(" § "),
    "w, wp, wikt, nolink, pslink, 仮リンク": first_of(2, 1),
    "linktext, chem, mp, mpl": joined(""),
    "pagename, fullpagename, basepagename, subpagename": render.page_title,
    "pagenamebase": render.bare_title,
    # Numbers and measures
    "convert, cvt, 单位换算, 單位換算, 단위 변환, 단위변환": render.measure,
    "formatnum:, formatnum, nts, ntsc, number table sorting, format price, formatprice": first_of(
        1
    ),
    "height": render.named_measure,
    "val": render.value_with_unit,
    "frac, sfrac, fraction, 分数, 分數": render.fraction,
    "e, x10^": form("×10<sup>$1</sup>"),
    "10^": form("10<sup>$1</sup>"),
    "sup": form("<sup>$1</sup>"),
    "coord": render.coordinates,
    "us$, usd": form("US$$1", zh="$1美元", ko="$1달러"),
    "cny, rmb": form("CN¥$1", zh="人民币$1元"),
    "nt$, ntd, twd": form("NT$$1", zh="新台币$1元"),
    "hk$, hkd": form("HK$$1", zh="$1港元"),
    "jpy, ¥": form("¥$1", zh="$1日元"),
    "eur, euro, €": form("€$1", zh="$1欧元"),
    "gbp, £": form("£$1", zh="$1英镑"),
    "cad, aud, krw, inr, currency, railgauge, track gauge, 轨距, 軌距": first_of(1),
    "solar mass": form("$1 solar masses", zh="$1太阳质量"),
    "solar radius": form("$1 solar radii", zh="$1太阳半径"),
    "solar luminosity": form("$1 solar luminosities", zh="$1太阳光度"),
    "nuclide, simplenuclide, nuclide2": form("$1-$2"),
    "co2": fixed("CO2"),
    "h2o": fixed("H2O"),
    "pi": fixed("π"),
    # Dates
    "bd, birth-death, 生卒": render.lifespan,
    "date, dts, start date, end date, start date and age, release date, release date and age, "
    "film date, birth date, death date, birth date and age, death date and age, bda, dda, "
    "birth-date, death-date, start-date, end-date, "
    "chinese date, 出生日期, 逝世日期, 出生日期和年龄, 出生日期與年齡, 逝世日期及年齡, "
    "출생일, 사망일, 출생일과 나이, 사망일과 나이, 출생일과 만나이, 시작 날짜, 날짜": render.date,
    "birth year and age, death year and age": form("$1", zh="$1年", ko="$1년"),
    "as of, asof, 截至": render.as_of,
    "circa, c., ca": form("c. $1", zh="约$1", ko="$1경"),
    "floruit, fl., fl": form("fl. $1", zh="活跃于$1"),
    "reign, r.": form("r. $1–$2", zh="$1－$2在位"),
    "bce, bc": form("$1 BCE", zh="公元前$1年"),
    "ce, ad": form("$1 CE", zh="公元$1年"),
    "oldstyledate": form("$1 $2", zh="$2$1"),
    # Wrappers round their words
    "nowrap, nobr, nobreak, nowraplinks, small, smaller, big, bigger, larger, large, huge, sub, "
    "b, i, u, em, strong, bold, nobold, noitalic, normal, underline, strikethrough, del, sic, "
    "smallcaps, small caps, sc, smallcaps all, nocaps, mono, tt, var, mvar, math, kbd, samp, "
    "code, chem2, abbr, abbrlink, tooltip, dfn, vanchor, visible anchor, not a typo, typo, "
    "proper name, as written, text, nowiki, overline, mark, highlight, red, blue, green, grey, "
    "gray, lc:, uc:, ucfirst:, lcfirst:, 专名, 專名, 专, 專, 着重, 著重, 示亡号, 示亡號, 小, "
    "작게, 크게, 줄바꿈 금지, taxon, species, sname, snamei, gloss, notatypo, avoid wrap, "
    "citation needed span, cn-span, clarify span, nowrap2, 한자, 본명": first_of("text", 1),
    "fact, fact2, citation needed, cn, which, who, when, where, what, why, how, by whom, clarify, "
    "dubious, vague, or, original research inline, verify source, verify credibility, "
    "failed verification, better source, better source needed, primary source inline, "
    "unreliable source, unreliable source?, update inline, pov-inline, weasel-inline, "
    "来源请求, 來源請求, 请求来源, 請求來源, 需要来源, 需要來源, 查证请求, 查證請求, "
    "原创研究, 原創研究, 原创研究?, 原創研究?, 可疑, 谁, 誰, 哪个, 哪個, 哪里, 哪裡, "
    "何时, 何時, 为何, 為何, 需要解释, 需要解釋, 来源可靠, 來源可靠, 需要更好来源, "
    "需要更好來源, 与来源不符, 與來源不符": render.flagged,
    "color, colour, font color, fontcolor, colored text, resize, size, font, background color, "
    "bgcolor, sort, longitem, 颜色, 顏色, 색, 글씨 색": render.last,
    "书名, 書名, 书, 書, 《》, vgname": form("《$1》"),
    "〈〉, angbr, angbr ipa, angle bracket, vr": form("〈$1〉"),
    "key press, keypress": joined("+"),
    "sortname": form("$1 $2"),
    "flag, flagu, flagcountry, flag country, flaglink, fb, fbw, bk": render.country,
    "国旗, 國旗, 국기나라": render.country,
    "stn, rws, station": first_of(1),
    "stl, station link": first_of(2),
    "mv": form("MV $1"),
    "née, nee": form("née $1"),
    "uss": form("USS $1"),
    "hms": form("HMS $1"),
    "sms": form("SMS $1"),
    "ss": form("SS $1"),
    "rms": form("RMS $1"),
    "ship": form("$1 $2"),
    "sclass, sclass2": form("$1-class $2"),
    "harvtxt": render.author_and_year,
    "bibleverse, bible verse, bibleref, bibleref2, 圣经, 聖經": form("$1 $2"),
    "#if:": render.condition,
    "#ifeq:": render.comparison,
    # Quotations and lists
    "quote, cquote, cquote2, lquote, "
    "blockquote, quotation, quote box, quotebox, quote frame, bquote, "
    "poem quote, poemquote, centered pull quote, "
    "引用, 引文, 引言, 인용문, 인용문2": render.quotation,
    "rquote": form("\n\n$2\n\n"),
    "columns-list, columns list, plainlist, plain list, flatlist, center, indent block, "
    "block indent, poem, hidden, 居中": render.block,
    "ubl, ublist, unbulleted list, bulleted list, ordered list, collapsible list": lambda call: (
        "".join(f"\n* {item}" for item in call.unnamed()) + "\n"
    ),
    "hlist, cslist, enum": joined(", ", zh="、"),
    # Punctuation
    "nbsp, nbs, sp, space, spaces, thinsp, hair space, figure space, pad, en space": fixed(" "),
    "ndash, en dash, --": fixed("–"),
    "snd, snds, spnd, spaced ndash, spaced en dash, dash": fixed(" – "),
    "mdash, em dash": fixed("—"),
    "·, dot, middot, •, bull, ・": fixed("·"),
    "nbhyph, hyphen": fixed("-"),
    "times": fixed("×"),
    "br, break, pb": fixed("<br>"),
    "', `": fixed("&#39;"),
    "'s": fixed("&#39;s"),
    "' \"": fixed('&#39;"'),
    "\" '": fixed('"&#39;'),
    "=": fixed("&#61;"),
    "!": fixed("|"),
    "pipe": fixed("&#124;"),
}

_TABLE = _COUNTRIES | {name: row for names, row in _ROWS.items() for name in names.split(", ")}


def renderer_for(name: str) -> Renderer | None:
    families = (name.partition(mark)[0] + mark + "*" for mark in "-/" if mark in name)
    return next((_TABLE[key] for key in (name, *families) if key in _TABLE), None)
