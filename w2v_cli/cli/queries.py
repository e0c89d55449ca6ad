"""`w2v similar`, `analogy`, `similarity`, `vector` and `odd-one-out`."""

import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from w2v_cli.base.errors import W2VError
from w2v_cli.base.report import log, printable
from w2v_cli.base.workdir import WorkFolder
from w2v_cli.cli.options import AsJson, MemberName, MinCount, ModelPath, open_model
from w2v_cli.cli.parameters import Argument, Option
from w2v_cli.cli.printing import (
    TableOutput,
    count_text,
    print_json,
    print_json_list,
    print_table,
    save_table,
)
from w2v_cli.vectors.expressions import DEFAULT_METHOD, SIGNS, AnalogyMethod

if TYPE_CHECKING:
    from w2v_cli.vectors.model import Entry, Model, Neighbour

TopN = Annotated[int, Option("--topn", "-n", help="How many words to list.")]
Word = Annotated[str, Argument()]
Context = Annotated[
    str | None, Option("--in", metavar="SENTENCE", help="The word as this sentence uses it.")
]

_NEIGHBOURS_PER_BATCH = 100_000


class _Answer(NamedTuple):
    query: str
    composed: list["Entry"]
    neighbours: list["Neighbour"]
    read_as: str | None = None
    recurrence: list[int] | None = None


def similar(
    folder: WorkFolder,
    words: Annotated[list[str], Argument(help="Words or expressions; - reads one query a line.")],
    topn: TopN = 10,
    min_count: MinCount = None,
    context: Context = None,
    encoding: Annotated[str | None, Option(help="Of the input. Default: detected.")] = None,
    output: TableOutput = None,
    model_file: ModelPath = None,
    member: MemberName = None,
    as_json: AsJson = False,
) -> None:
    """List the nearest words to each word or expression.

    \b
    Example:
      w2v similar 学院 --topn 20
      w2v similar "王子 - 男 + 女"
      w2v similar 苹果 --in "苹果发布了新手机"
      w2v similar 学院 大学 -o neighbours.xlsx
      w2v similar - --json < words.txt
    """
    model = open_model(folder, model_file, member)
    several = words == ["-"]
    if several:
        queries: Iterable[str] = _lines_of_input(encoding)
    elif len(words) > 1 and any(word in SIGNS for word in words):
        queries = [" ".join(words)]
    else:
        queries, several = words, len(words) > 1
    failures: list[str] = []
    answers: Iterable[_Answer] = _answers(
        model, queries, topn, min_count, context, failures if several else None
    )
    if output:
        answers = _saved(model, answers, output, "similar")
    if as_json or not output:
        _print_answers(model, answers if several else list(answers), as_json, titled=several)
    if failures:
        raise W2VError(f"{len(failures):,} of the queries had no answer; see above.")


def analogy(
    folder: WorkFolder,
    a: Word,
    b: Word,
    c: Word,
    topn: TopN = 10,
    min_count: MinCount = None,
    method: Annotated[AnalogyMethod, Option(help="3CosAdd or 3CosMul.")] = DEFAULT_METHOD,
    output: TableOutput = None,
    model_file: ModelPath = None,
    member: MemberName = None,
    as_json: AsJson = False,
) -> None:
    """List the words nearest to A - B + C, leaving out those three.

    \b
    Example:
      w2v analogy 王子 男 女
    """
    model = open_model(folder, model_file, member)
    found = model.analogy(a, b, c, topn=topn, method=method, min_count=min_count)
    answer = _Answer(f"{a} - {b} + {c}", _composed(model, [a, b, c]), found)
    if output:
        _saved(model, [answer], output, "analogy")
    if as_json or not output:
        _print_answers(model, [answer], as_json, titled=False)


def similarity(
    folder: WorkFolder,
    a: Word,
    b: Word,
    output: TableOutput = None,
    model_file: ModelPath = None,
    member: MemberName = None,
    as_json: AsJson = False,
) -> None:
    """Print the cosine similarity of two words, from -1 to 1.

    \b
    Example:
      w2v similarity 学院 大学
    """
    model = open_model(folder, model_file, member)
    score, composed = model.similarity(a, b), _composed(model, [a, b])
    interval = model.similarity_interval(a, b)
    if output:
        row = {"first": a, "second": b, "score": score, **(interval._asdict() if interval else {})}
        save_table(output, "similarity", list(row), [list(row.values())], [model.path])
    if as_json:
        known = {"interval": interval} if interval else {}
        print_json({"words": [a, b], "score": score, **known, **_composed_field(composed)})
    elif not output:
        within = f"  (90% interval: {interval.low:.2f} to {interval.high:.2f})" if interval else ""
        print(f"{score:.4f}{within}{_composed_label(composed)}")


def vector(
    folder: WorkFolder,
    words: Annotated[list[str], Argument()],
    context: Context = None,
    output: TableOutput = None,
    model_file: ModelPath = None,
    member: MemberName = None,
    as_json: AsJson = False,
) -> None:
    """Print each word's vector.

    \b
    Example:
      w2v vector 学院 大学 --json
    """
    model = open_model(folder, model_file, member)
    # Through `str`, which gives a float32 no more digits than it needs.
    vectors = {
        word: [float(str(value)) for value in model.vector(word, context=context)] for word in words
    }
    composed = [entry.word for entry in _composed(model, vectors)]
    if output:
        columns = ["word", *map(str, range(model.dim))]
        rows = ([word, *values] for word, values in vectors.items())
        save_table(output, "vector", columns, rows, [model.path])
    if as_json:
        print_json({**vectors, "(composed)": composed} if composed else vectors)
    elif not output:
        for word, values in vectors.items():
            print(printable(word) + ("(composed)" if word in composed else ""), *values)


def odd_one_out(
    folder: WorkFolder,
    words: Annotated[list[str], Argument(help="Three or more.")],
    output: TableOutput = None,
    model_file: ModelPath = None,
    member: MemberName = None,
    as_json: AsJson = False,
) -> None:
    """Print the word that fits the others least.

    \b
    Example:
      w2v odd-one-out 数学 物理 化学 香蕉
    """
    model = open_model(folder, model_file, member)
    ranked, composed = model.by_oddness(words), _composed(model, words)
    if output:
        save_table(output, "odd-one-out", ["word", "score"], ranked, [model.path])
    if as_json:
        everyone = [item._asdict() for item in ranked]
        print_json({**everyone[0], "ranking": everyone, **_composed_field(composed)})
    elif not output:
        print(printable(ranked[0].word) + _composed_label(composed))


def _lines_of_input(encoding: str | None) -> Iterator[str]:
    from w2v_cli.base.files import STANDARD_STREAM
    from w2v_cli.base.reading import read_lines

    if sys.stdin.isatty():
        log.info("Type one query a line, then end the input (Ctrl-D; on Windows, Ctrl-Z).")
    lines = (line.strip(" \t") for line in read_lines(STANDARD_STREAM, encoding))
    return filter(None, lines)


def _answers(
    model: "Model",
    texts: Iterable[str],
    topn: int,
    min_count: int | None,
    context: str | None,
    failures: list[str] | None,
) -> Iterator[_Answer]:
    """Given `failures`, a query with no answer is reported and noted there, and the rest go on."""
    from w2v_cli.vectors.intervals import recurrences_of
    from w2v_cli.vectors.lexicon import UnknownWord

    texts = iter(texts)
    while batch := list(islice(texts, max(1, _NEIGHBOURS_PER_BATCH // max(topn, 10)))):
        asked, known = [], model.word_queries(batch if context is None else ())
        for text in batch:
            try:
                asked.append((text, known.get(text) or model.query(text, context=context)))
            except W2VError as error:
                if failures is None:
                    raise
                unknown = error if isinstance(error, UnknownWord) else None
                log.error(printable(unknown.nth_message(len(failures)) if unknown else str(error)))
                failures.append(text)
        found = model.most_similar_batch(
            [query for _, query in asked], topn=topn, min_count=min_count
        )
        recurrences = recurrences_of(model, [text for text, _ in asked], found, min_count, context)
        for (text, query), neighbours, recurrence in zip(asked, found, recurrences, strict=True):
            composed = [entry for entry in query.entries if entry.composed]
            yield _Answer(text, composed, neighbours, query.read_as, recurrence)


def _saved(model: "Model", answers: Iterable[_Answer], path: Path, command: str) -> list[_Answer]:
    """The answers, once they are in a table with a row for each neighbour."""
    answers = list(answers)
    columns = ["query", "rank", "word", "score", "count"]
    if any(answer.recurrence for answer in answers):
        columns.append("recurs")
    rows = (
        [query, place + 1, word, score, model.count(word), recurs and recurs[place]][: len(columns)]
        for query, _, neighbours, _, recurs in answers
        for place, (word, score) in enumerate(neighbours)
    )
    save_table(path, command, columns, rows, [model.path])
    return answers


def _print_answers(model: "Model", answers: Iterable[_Answer], as_json: bool, titled: bool) -> None:
    if as_json:
        print_json_list(
            [
                {"word": word, "score": round(score, 7), "count": model.count(word)}
                | {"query": query, **_composed_field(composed)}
                | ({"read_as": read_as} if read_as else {})
                | ({"recurs": recurs[place], "replicates": len(model.replicates)} if recurs else {})
                for place, (word, score) in enumerate(neighbours)
            ]
            for query, composed, neighbours, read_as, recurs in answers
        )
        return
    for index, (query, composed, neighbours, read_as, recurs) in enumerate(answers):
        if titled or composed:
            gap = "\n" if index else ""
            print(gap + printable(read_as or query) + _composed_label(composed))
        rows = [["word", "score", "count"]]
        rows += [
            [word, f"{score:.4f}", count_text(model.count(word))] for word, score in neighbours
        ]
        if recurs:
            shares = (f"{times}/{len(model.replicates)}" for times in recurs)
            rows = [[*row, cell] for row, cell in zip(rows, ["recurs", *shares], strict=True)]
        print_table([row[:2] for row in rows] if model.counts is None else rows, "<")


def _composed(model: "Model", words: Iterable[str]) -> list["Entry"]:
    return [entry for entry in map(model.find, words) if entry and entry.composed]


def _composed_field(composed: list["Entry"]) -> dict[str, Any]:
    fields = {
        "composed": [entry.word for entry in composed],
        "composed_from": {entry.word: entry.parts for entry in composed if entry.parts},
    }
    return {name: value for name, value in fields.items() if value}


def _composed_label(composed: list["Entry"]) -> str:
    sources = "; ".join(f"{entry.word} from {entry.source}" for entry in composed)
    return f"  (composed: {printable(sources)})" if composed else ""
