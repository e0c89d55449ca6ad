"""Taiwan's, Hong Kong's and Singapore's words for what the mainland spells otherwise.

The list is model-written. It leaves out every word that has a sense of its own in any region, such
as 程式, 资讯, 雪梨 (a pear) and 杜林 (a Chinese name).
"""

import re


def _pairs(text: str) -> dict[str, str]:
    return dict(pair.split(":") for pair in text.split())


# These mean the same inside a longer word, as in 义大利语.
_NAMES = _pairs("""
    义大利:意大利 纽西兰:新西兰 奈及利亚:尼日利亚 衣索比亚:埃塞俄比亚 衣索匹亚:埃塞俄比亚
    坦尚尼亚:坦桑尼亚 索马利亚:索马里 莫三比克:莫桑比克 辛巴威:津巴布韦
    赖比瑞亚:利比里亚 茅利塔尼亚:毛里塔尼亚 模里西斯:毛里求斯 波札那:博茨瓦纳
    厄利垂亚:厄立特里亚 蒲隆地:布隆迪 布吉纳法索:布基纳法索 赖索托:莱索托 史瓦济兰:斯威士兰
    沙乌地阿拉伯:沙特阿拉伯 沙地阿拉伯:沙特阿拉伯 亚塞拜然:阿塞拜疆 马尔地夫:马尔代夫
    克罗埃西亚:克罗地亚 斯洛维尼亚:斯洛文尼亚 波士尼亚:波斯尼亚 赫塞哥维纳:黑塞哥维那
    赛普勒斯:塞浦路斯 列支敦斯登:列支敦士登 圣马利诺:圣马力诺
    哥斯大黎加:哥斯达黎加 瓜地马拉:危地马拉 宏都拉斯:洪都拉斯
    巴布亚纽几内亚:巴布亚新几内亚 索罗门群岛:所罗门群岛 吐瓦鲁:图瓦卢 吉里巴斯:基里巴斯
    鄂图曼:奥斯曼 史特拉斯堡:斯特拉斯堡 佛罗伦斯:佛罗伦萨 休士顿:休斯敦 坎培拉:堪培拉
    蒙特娄:蒙特利尔 纽泽西:新泽西 纽奥良:新奥尔良 宾夕凡尼亚:宾夕法尼亚 车诺比:切尔诺贝利
    史达林:斯大林 史太林:斯大林 邱吉尔:丘吉尔 欧巴马:奥巴马 柯林顿:克林顿 甘迺迪:肯尼迪
    戈巴契夫:戈尔巴乔夫 赫鲁雪夫:赫鲁晓夫 叶尔钦:叶利钦 莫札特:莫扎特
    柴契尔:撒切尔 戴卓尔:撒切尔 希特拉:希特勒 达文西:达芬奇 毕卡索:毕加索
""")
# These do only as whole words: 软体动物 is no software, and 电网路线 no network.
_WORDS = _pairs("""
    网路:网络 网际网路:互联网 区域网路:局域网 软体:软件 硬体:硬件 韧体:固件 硬碟:硬盘 光碟:光盘
    磁碟:磁盘 软碟:软盘 滑鼠:鼠标 印表机:打印机 记忆体:内存 伺服器:服务器 资料库:数据库
    演算法:算法 程式码:代码 原始码:源代码 程式语言:编程语言 作业系统:操作系统 应用程式:应用程序
    人工智慧:人工智能 积体电路:集成电路 电晶体:晶体管 二极体:二极管 解析度:分辨率 位元组:字节
    部落格:博客 行动电话:移动电话 雷射:激光 太空梭:航天飞机 计程车:出租车
    机率:概率 胺基酸:氨基酸 粒线体:线粒体 爱滋病:艾滋病 厄瓜多:厄瓜多尔 艾森豪:艾森豪威尔
    肯亚:肯尼亚 迦纳:加纳 尚比亚:赞比亚 叶门:也门 寮国:老挝 杜拜:迪拜 马尔他:马耳他
    南韩:韩国 普丁:普京 尼克森:尼克松 布希:布什 梵谷:梵高
""")
REGIONAL_WORDS = _NAMES | _WORDS
_NAME = re.compile("|".join(sorted(_NAMES, key=len, reverse=True)))


def mainland_spelling(token: str) -> str:
    return _WORDS.get(token) or _NAME.sub(lambda found: _NAMES[found[0]], token)


def regional_spellings(word: str) -> list[str]:
    """The other tokens that `mainland_spelling` turns into `word`."""
    spellings = (word.replace(ours, theirs) for theirs, ours in REGIONAL_WORDS.items())
    return [one for one in spellings if one != word and mainland_spelling(one) == word]
