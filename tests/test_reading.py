import bz2
import gzip
import io
import lzma
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from w2v_cli.errors import W2VError
from w2v_cli.reading import Source, read_lines, text_blocks

LINES = ["數學是研究數量、結構與變化的學科。", "學院裡有許多學生和教授。"]
TEXT = "\n".join(LINES) + "\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk", "big5"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("compress", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_every_saved_form_reads_the_same(encoding, line_end, compress):
    Path("file").write_bytes(compress(line_end.join(LINES).encode(encoding)))
    assert read_lines(Path("file")) == LINES


@given(st.text("a学 \r\n。", max_size=60), st.integers(1, 20), st.sampled_from(["utf-8", "utf-16"]))
def test_blocks_join_up_to_the_text(text, size, encoding):
    class Trickle(io.BytesIO):
        def read(self, _):
            return super().read(size)

    source = Source(Path("file"), Trickle(text.encode(encoding)), int, int)
    blocks = [block.decode() for block in text_blocks(source, encoding, size)]
    expected = text.replace("\r\n", "\n").replace("\r", "\n")
    assert "".join(blocks) == expected + "\n" * (expected[-1:] not in "\n")


def test_a_bad_byte_far_into_a_file_is_found_by_line():
    Path("file").write_bytes(TEXT.encode() * 30_000 + b"\xff\n")
    with pytest.raises(W2VError, match=r"file, line 60001, .*--encoding"):
        read_lines(Path("file"))


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_a_cut_archive_is_refused(compress):
    Path("file").write_bytes(compress(TEXT.encode())[:-12])
    with pytest.raises(W2VError, match="cut short"):
        read_lines(Path("file"))
