"""Whether `similar WORD --in SENTENCE` finds the sense in use, for 24 ambiguous Chinese words.

python -m benchmarks.senses w2v-data/model.w2v --half held-out --show

Each word has two senses, each with a sentence and three marker words that the sentence lacks. All
were written for this project and are model-labelled. A neighbour belongs to the sense to whose
markers it is nearer, and a sentence is right if more than five of ten neighbours are of its sense.
Without the sentence, at most half can be right. The constants were chosen on the tuning half.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.quality import HALVES
from w2v_cli.vectors.matrix import unit
from w2v_cli.vectors.model import Model, load

SENSES = """
苹果 苹果发布了新手机 微软 谷歌 三星 | 她削了一个苹果 香蕉 水果 葡萄
小米 小米推出了新款电视和路由器 华为 联想 厂商 | 奶奶早上熬了一锅小米 玉米 高粱 杂粮
病毒 电脑中了病毒，文件都打不开 木马 黑客 软件 | 这种病毒通过飞沫传播，患者会发烧 流感 细菌 疫苗
杜鹃 山坡上的杜鹃开得正艳 牡丹 花卉 樱花 | 杜鹃在树林里啼叫，把蛋下在别的巢里 鸟类 喜鹊 麻雀
火箭 火箭把卫星送入了轨道 航天 飞船 导弹 | 火箭主场加时击败对手，晋级季后赛 湖人 篮板 球队
长城 游客登上长城看烽火台 故宫 古迹 遗址 | 长城发布了新款越野车，销量大增 奇瑞 吉利 轿车
大众 大众的新车配了涡轮发动机 丰田 奥迪 轿车 | 文艺作品要贴近大众的生活 群众 百姓 民众
门户 新浪是一家门户，靠网络广告赚钱 网站 搜狐 互联网 | 关口地势险要，是关中的门户 要塞 咽喉 要道
窗口 点击按钮就会弹出一个窗口 菜单 对话框 界面 | 市民在政务大厅的窗口排队办证 柜台 受理 办事
跳水 她在十米台跳水决赛中夺冠 体操 游泳 举重 | 午后股指突然跳水，成交量放大 暴跌 下挫 大跌
泡沫 房价涨得太快，楼市出现了泡沫 过热 投机 通胀 | 肥皂加水搓出很多泡沫 液体 气泡 清洗
防线 后卫失误，球队的防线被前锋撕开 中场 门将 后防 | 敌军用坦克和炮火突破了防线 阵地 部队 战线
前锋 这名前锋上半场射进两球 中场 后卫 球员 | 大军的前锋已渡河攻到城下 骑兵 敌军 部队
键盘 用键盘和鼠标输入文字 显示器 电脑 按键 | 他在乐队里弹键盘，也给歌曲伴奏 吉他 钢琴 贝斯
细胞 显微镜下可以看到细胞分裂 蛋白质 基因 染色体 | 家庭是社会的细胞 基石 基层 根基
土壤 这里的土壤肥沃，适合种小麦 耕地 肥力 农田 | 要铲除滋生腐败的土壤 温床 根源 歪风
桥梁 工人正在给桥梁浇筑混凝土 隧道 大桥 公路 | 留学生是两国友谊和交流的桥梁 纽带 使者 友好
风暴 风暴带来了暴雨和巨浪 台风 飓风 气旋 | 金融风暴使许多银行倒闭 危机 衰退 萧条
纤维 多吃蔬菜可以补充纤维，帮助消化 维生素 营养 膳食 | 这种纤维可以纺纱织布 面料 化纤 棉花
分子 水的分子由氢原子和氧原子组成 离子 化合物 粒子 | 警方抓获了几名武装分子 恐怖分子 极端 团伙
程序 他写的程序编译时出错了 代码 软件 算法 | 法院必须依照法定程序审理案件 诉讼 规定 手续
太阳 地球绕着太阳转 月球 恒星 行星 | 太阳客场输给了马刺 湖人 小牛 球队
黄金 国际黄金价格每盎司上涨了十美元 白银 金价 期货 | 电视剧在晚上的黄金时段播出 收视 频道 节目
联想 联想收购了一家电脑公司 惠普 戴尔 华为 | 这首诗让人联想起童年的往事 想象 想起 回忆
"""


def measure(model: Model, half: str, show: bool = False) -> None:
    shares = []
    for line in SENSES.strip().splitlines()[HALVES[half]]:
        word, rest = line.split(maxsplit=1)
        senses = [sense.split() for sense in rest.split("|")]
        markers = unit(np.array([unit(model[sense[1:]]).sum(axis=0) for sense in senses]))
        for number, (sentence, *_) in enumerate(senses):
            found = [
                [near.word for near in model.most_similar(word, context=context)]
                for context in (None, sentence)
            ]
            shares.append([np.mean((model[f] @ markers.T).argmax(axis=1) == number) for f in found])
            if show:
                print(f"{shares[-1][1]:.1f} {sentence}:", *found[1])
    for name, share in zip(("alone", "in the sentence"), np.transpose(shares), strict=True):
        right = f"{np.sum(share > 0.5)} of {len(share)} sentences right"
        print(f"{name:16}{right}; {share.mean():.0%} of the neighbours are of the sense")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("model", type=Path)
    parser.add_argument("--half", choices=HALVES, default="both")
    parser.add_argument("--show", action="store_true", help="print the neighbours")
    arguments = parser.parse_args()
    measure(load(arguments.model), arguments.half, arguments.show)
