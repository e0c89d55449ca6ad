"""Floors for the quality of the demo's vectors, by default and with a real teacher.

Run it after `make demo`. It downloads the teacher, so it is not one of the tests.
"""

import sys
from pathlib import Path

import w2v_cli as w2v
from w2v_cli.analysis.built_in import built_in_set
from w2v_cli.analysis.evaluation import score_sets
from w2v_cli.analysis.question_sets import Synonyms

TEACHER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# Model-labelled. The last four lines share characters, and the others cannot pass by spelling.
PAIRS = """
    酒店:宾馆 电脑:计算机 便宜:实惠 漂亮:好看 高兴:开心 孩子:宝宝 马上:立即 大学:高校
    妈妈:母亲 爸爸:父亲 丈夫:老公 妻子:老婆 干净:整洁 简单:容易 困难:艰苦 帮助:支持
    提高:增强 减少:降低 建议:推荐 觉得:认为 非常:十分 经常:往往 如果:要是 农村:乡镇
    企业:公司 群众:百姓 办法:措施 目的:宗旨 原因:理由 错误:毛病 缺点:不足 优点:长处
    屏幕:显示器 陈旧:破 糟糕:差劲 失望:后悔 喜欢:爱 宽敞:很大 医生:大夫 老师:教授
    警察:公安 钱:人民币 外观:样子 有趣:好玩 真实:确切 迅速:很快 召开:举行
    购买:选购 保护:维护 突然:忽然 职工:工人 声音:音量 价格:售价 美丽:秀丽 安静:宁静
    寒冷:严寒 改变:转变 道路:公路 危险:风险 准确:精确 温暖:温馨 敬佩:钦佩 贫困:贫穷
    祝贺:庆贺 详细:详尽 坚固:牢固 宝贵:珍贵 缓慢:很慢 争论:争议 惊讶:吃惊 节约:节省
    推动:推进 挑选:选择 气味:味道 损坏:破损 舒服:舒适 偶尔:偶然 辛苦:辛劳 清楚:清晰
"""
# Analogies and synonym hits. Runs differ by a few points, so these leave room.
FLOORS = {"default": (0.08, 0.33), "teacher": (0.2, 0.55)}


def reaches_floor(name: str, model: w2v.Model) -> bool:
    pairs = [pair.split(":") for pair in PAIRS.split()]
    synonyms = Synonyms("", {a: {b} for pair in pairs for a, b in (pair, pair[::-1])})
    analogies, neighbours = score_sets(model, [built_in_set(model), synonyms])
    scores = analogies.add, neighbours.hit
    print(f"{name}: analogies {scores[0]:.1%}, synonym hits {scores[1]:.1%}; floors {FLOORS[name]}")
    return all(score >= floor for score, floor in zip(scores, FLOORS[name], strict=True))


def main(path: Path) -> None:
    taught = w2v.finish(path, path.with_name("taught.w2v"), teacher=TEACHER)
    if not all([reaches_floor("default", w2v.load(path)), reaches_floor("teacher", taught)]):
        sys.exit("The vectors have become worse.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
