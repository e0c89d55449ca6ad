import gzip
import io
import tarfile
import zipfile
from pathlib import Path

import pytest

from w2v_cli.base.files import recipe_path
from w2v_cli.corpus import walking

FILES = {
    "2021/2.txt": "学生读书。".encode("gbk"),
    "2021/10.txt.gz": gzip.compress("老师写字。".encode()),
    "2022/deep/a.csv": "id,text\n1,农民种植水稻\n".encode(),
    "2022/photo.jpg": b"\xff\xd8\xff\xe0\0\0",
    "2022/index.bin": b"\0\1\2\3\xff" * 20,
    "README.md": b"About this corpus",
    ".git/config": b"[core]",
    "__MACOSX/2021/._2.txt": b"\0\5\x16\7",
}
TOKENS = "学生 读书\n老师 写字\n农民 种植 水稻\n"


def folder(files, root="corpus"):
    for name, content in files.items():
        Path(root, name).parent.mkdir(parents=True, exist_ok=True)
        Path(root, name).write_bytes(content)
    return root


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def tarred(files, mode="w"):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode=mode) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(f"./{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def segment(w2v, content):
    Path("corpus").write_bytes(content)
    return w2v("segment", "corpus", "-o", "-")


@pytest.mark.parametrize(
    "pack",
    [
        zipped,
        tarred,
        lambda files: tarred(files, "w:xz"),
        lambda files: tarred({"inner.zip": zipped(files)}, "w:gz"),
        lambda files: zipped({"inner.tar.bz2": tarred(files, "w:bz2")}),
    ],
)
def test_archives_read_as_their_folder(w2v, pack):
    assert w2v("segment", folder(FILES, "unpacked"), "-o", "-").out == TOKENS
    outcome = segment(w2v, pack(FILES))
    assert outcome.out == TOKENS
    assert "Reading 3 files" in outcome.err and "Left out" in outcome.err


def test_a_workbook_in_an_archive(w2v):
    book = Path(__file__).with_name("cases").joinpath("corpora/corpus.xlsx").read_bytes()
    assert segment(w2v, tarred({"a.xlsx": book}, "w:gz")).out.startswith("农民 田里")


def test_all_that_cannot_be_read_is_reported_at_once(w2v):
    unread = {"a.pdf": b"%PDF-1.7", "b.docx": zipped({"word/document.xml": b""}), "c.json": b"{x"}
    outcome = w2v("segment", folder(FILES | unread), "absent.txt", "-o", "-")
    assert (outcome.code, outcome.out) == (1, "")
    for part in ("4 files cannot", "pdftotext", "Word document", "c.json", "absent.txt does not"):
        assert part in outcome.err


def test_names_in_a_zip_file_from_windows(w2v):
    content = zipped({"abcd.pdf": b"%PDF-1.7"}).replace(b"abcd", "论文".encode("gbk"))
    assert f"{Path('corpus/论文.pdf')} is a PDF" in segment(w2v, content).err


def test_a_link_back_up_is_followed_once(w2v):
    Path(folder(FILES), "2021/again").symlink_to("..")
    assert w2v("segment", "corpus", "-o", "-").out == TOKENS


@pytest.mark.parametrize("options", [(), ("--dir", "work"), ("--dir", ".")])
def test_a_run_on_its_own_folder_never_reads_its_outputs(w2v, options):
    folder(FILES | {"stop.txt": "水稻".encode()}, ".")
    arguments = "run", ".", "--min-count", 1, "--phrases", "--stopwords", "stop.txt", *options
    assert w2v(*arguments).code == 0
    assert w2v(*arguments).err.count("up to date") == 3


def test_the_recipe_of_many_files_is_small_and_notices_a_change(w2v):
    folder({f"private/{number}.txt": "学生读书。".encode() for number in range(500)})
    w2v("run", "corpus")
    recipe = recipe_path(Path("w2v-data/tokens.txt")).read_text("utf-8")
    assert len(recipe) < 3000 and "private" not in recipe and "读书" not in recipe
    assert "tokens.txt is up to date" in w2v("run", "corpus").err
    Path("corpus/private/250.txt").write_bytes("老师写字。".encode())
    assert "up to date" not in w2v("run", "corpus").err


def test_each_file_of_a_folder_has_its_own_encoding(w2v):
    line = "學生喜歡在圖書館看書，老師在黑板上寫字。"
    folder({f"{name}.txt": line.encode(name) for name in ("big5", "gbk", "utf-8", "utf-16")})
    assert w2v("convert", "corpus", "-o", "-", "--config", "t2tw").out == f"{line}\n" * 4


TWO = {"a.txt": b"one two\n" * 200, "b.txt": b"three\n"}


@pytest.mark.parametrize(
    "content",
    [
        zipped(TWO)[:-30],
        zipped(TWO).replace(b"PK\3\4", b"PK\3\4\0", 1),
        tarred(TWO)[:1000],
        tarred(TWO)[:2560],
        tarred(TWO).replace(b"./b.txt", b"./c.txt"),
        tarred(TWO, "w:gz")[:-6],
    ],
    ids=["zip's end", "zip's start", "tar's file", "between files", "tar's header", "checksum"],
)
def test_a_damaged_archive_is_refused(w2v, content):
    outcome = segment(w2v, content)
    assert outcome.code == 1 and "cut short or corrupt" in outcome.err


def test_deep_nesting_is_refused(w2v):
    content = b"text"
    for depth in range(1, 5):
        content = zipped({"inner": content})
        assert segment(w2v, content).code == (depth > walking.MOST_NESTED_ARCHIVES)


@pytest.mark.parametrize(
    "pack", [zipped, lambda files: tarred(files, "w:xz"), lambda files: gzip.compress(files["a"])]
)
def test_an_archive_that_unpacks_without_end_is_refused(w2v, monkeypatch, pack):
    monkeypatch.setattr(walking, "BYTES_ALWAYS_UNPACKED", 100_000)
    outcome = segment(w2v, pack({"a": b"a\n" * 2_000_000}))
    assert (outcome.code, outcome.out) == (1, "") and "200 times its size" in outcome.err
