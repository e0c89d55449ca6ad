import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from w2v_cli.formats.number_kernels import format_rows, parse_rows


def test_numbers_are_written_as_printf_does_and_read_back_exactly():
    random = np.random.default_rng(1)
    powers = (10.0 ** np.arange(-45, 39)).astype(np.float32)
    values = np.concatenate(
        [
            random.integers(0, 1 << 32, 20_000, np.uint32).view(np.float32),
            random.standard_normal(20_000, np.float32),
            np.array([0, -0.0, 120, 0.5], np.float32),
            *(np.nextafter(powers, towards) for towards in (powers, 0, np.inf)),
        ]
    )
    values = values[np.isfinite(values)][:, None]
    rows = format_rows(values, b" ")
    assert rows == [b"%.9g" % value for value in values.ravel().tolist()]
    words, back = parse_rows(b"".join(b"w " + row + b"\n" for row in rows), 1)
    assert set(words) == {b"w"}
    assert back.tobytes() == values.tobytes()


@given(st.text("0123456789.eE+- x", max_size=12))
def test_a_line_is_read_as_python_reads_it_or_left_to_python(field):
    (word,), vectors = parse_rows(f"w {field}\n".encode(), 1)
    with np.errstate(over="ignore"):
        assert word is None or vectors[0, 0] == np.float32(float(field))
