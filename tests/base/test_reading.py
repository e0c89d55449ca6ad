import bz2
import gzip
import io
import lzma
from contextlib import nullcontext
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from w2v_cli.base.errors import W2VError
from w2v_cli.base.reading import Source, decoded_blocks, open_source, read_lines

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
    source = Source(Path("file"), io.BytesIO(text.encode(encoding)))
    expected = text.replace("\r\n", "\n").replace("\r", "\n")
    joined = "".join(decoded_blocks(source, encoding, size))
    assert joined == expected + "\n" * (expected[-1:] not in "\n")


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "big5"])
def test_a_bad_byte_is_replaced_counted_and_placed(caplog, encoding):
    Path("file").write_bytes(TEXT.encode(encoding) * 30_000 + b"a\xff\n" + TEXT.encode(encoding))
    assert read_lines(Path("file"))[60_000:] == ["a\ufffd", *LINES]
    assert "Replaced 1 character(s)" in caplog.text and "file, line 60,001" in caplog.text


@given(st.text("a1 \u3000一学。é€\u1100ꣀ", min_size=1, max_size=200))
def test_utf8_is_always_read_as_such(text):
    Path("file").write_bytes(f"{text}\n".encode())
    assert read_lines(Path("file")) == [text]


def test_utf8_after_a_long_stretch_of_ascii():
    Path("file").write_bytes(b"the cat sat\n" * 100_000 + TEXT.encode())
    assert read_lines(Path("file"))[-2:] == LINES


def test_a_file_that_goes_on_in_another_encoding_is_refused():
    Path("file").write_bytes(TEXT.encode() * 1000 + TEXT.encode("gbk") * 100)
    with pytest.raises(W2VError, match=r"over 1% .* line 2,001\. .*--encoding"):
        read_lines(Path("file"))


@pytest.mark.parametrize(("encoding", "damage"), [("big5", b"\x81A"), ("gbk", b"\xb2")])
def test_damage_near_the_start_does_not_pass_for_another_encoding(encoding, damage):
    Path("file").write_bytes(TEXT.encode(encoding) + damage + b"\n" + TEXT.encode(encoding) * 5)
    with pytest.raises(W2VError, match="cannot be told"):
        read_lines(Path("file"))


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("damaged_at", [None, 1, 5, 40])
@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_every_stream_of_a_joined_archive_is_read(compress, damaged_at, threads):
    part = compress(TEXT.encode() * 100)
    second = bytearray(part)
    if damaged_at:
        second[damaged_at + 5 * (compress is gzip.compress and damaged_at == 5)] ^= 0xFF
    Path("file").write_bytes(part + second + compress(b"") + part)
    refused = pytest.raises(W2VError, match="corrupt") if damaged_at else nullcontext()
    with refused, open_source(Path("file"), threads) as source:
        assert source.read() == TEXT.encode() * 300


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_a_cut_archive_is_refused(compress):
    Path("file").write_bytes(compress(TEXT.encode())[:-12])
    with pytest.raises(W2VError, match="cut short"):
        read_lines(Path("file"))
