"""Small analogy sets for a first look at a model. Written for this project; model-labelled."""

from itertools import permutations

from w2v_cli.analysis.question_sets import Analogies
from w2v_cli.vectors.model import Model

# Any two pairs of a section make a question, in both orders.
_PAIRS = {
    "zh": {
        "capitals": """
            中国:北京 日本:东京 法国:巴黎 英国:伦敦 德国:柏林 俄罗斯:莫斯科 意大利:罗马
            西班牙:马德里 希腊:雅典 埃及:开罗 泰国:曼谷 越南:河内 伊朗:德黑兰 伊拉克:巴格达
            美国:华盛顿 加拿大:渥太华 波兰:华沙 奥地利:维也纳 古巴:哈瓦那 菲律宾:马尼拉""",
        "provinces": """
            广东:广州 浙江:杭州 江苏:南京 四川:成都 湖北:武汉 湖南:长沙 陕西:西安 山西:太原
            山东:济南 河南:郑州 河北:石家庄 福建:福州 安徽:合肥 江西:南昌 云南:昆明 贵州:贵阳
            甘肃:兰州 青海:西宁 辽宁:沈阳 黑龙江:哈尔滨""",
        "kinship": """
            父亲:母亲 爸爸:妈妈 儿子:女儿 哥哥:姐姐 弟弟:妹妹 爷爷:奶奶 丈夫:妻子 叔叔:阿姨
            孙子:孙女 祖父:祖母 外公:外婆 男孩:女孩 男人:女人 新郎:新娘""",
    },
    "ko": {
        "capitals": """
            한국:서울 프랑스:파리 영국:런던 독일:베를린 러시아:모스크바 이탈리아:로마 일본:도쿄
            스페인:마드리드 그리스:아테네 이집트:카이로 태국:방콕 베트남:하노이""",
        "kinship": """
            아버지:어머니 아빠:엄마 아들:딸 남편:아내 할아버지:할머니 손자:손녀 형:누나
            소년:소녀 남자:여자 신랑:신부""",
    },
    "en": {
        "capitals": """
            France:Paris Poland:Warsaw Austria:Vienna Portugal:Lisbon Japan:Tokyo Kenya:Nairobi
            Peru:Lima Hungary:Budapest Ireland:Dublin Russia:Moscow Denmark:Copenhagen
            Scotland:Edinburgh""",
        "kinship": """
            father:mother son:daughter brother:sister husband:wife uncle:aunt nephew:niece
            grandfather:grandmother widower:widow boyfriend:girlfriend man:woman""",
    },
}


def built_in_set(model: Model) -> Analogies:
    """The set for the language of which the model knows the greatest share of words."""
    # As typed or in lower case only: normalising the other languages would load a segmenter.
    known = set(model.words)

    def share_known(language: str) -> float:
        words = " ".join(_PAIRS[language].values()).replace(":", " ").split()
        return sum(word in known or word.lower() in known for word in words) / len(words)

    language = max(_PAIRS, key=share_known)
    sections = {
        name: [f"{first}:{second}".split(":") for first, second in permutations(pairs.split(), 2)]
        for name, pairs in _PAIRS[language].items()
    }
    return Analogies(f"built-in {language} (model-labelled)", sections)
