"""`make_csv_dataset` on files as people save them."""

import gzip

import pytest

PLAIN = 'name,size\n"café, large",1\nb,2\n'
ROWS = {"name": ["café, large".encode(), b"b"], "size": [1, 2]}


def read(tf, path, content, **options):
    path.write_bytes(content)
    dataset = tf.contrib.data.make_csv_dataset(str(path), 9, num_epochs=1, shuffle=False, **options)
    columns = tf.Session().run(dataset.make_one_shot_iterator().get_next())
    assert path.read_bytes() == content
    return {name: values.tolist() for name, values in columns.items()}


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.encode("utf-8-sig"),
        PLAIN.replace("name", '"name"').encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        PLAIN.encode("latin-1"),
        PLAIN.replace("\n", "\r\n\r\n").encode(),
        f"\n{PLAIN}  ".encode(),
        PLAIN.replace("\n", "\r").encode(),
        PLAIN.replace("\n", "\r\r").encode("utf-16"),
        PLAIN.replace("\n", "\r\r\n").encode(),
    ],
)
def test_marks_encodings_line_ends_and_blank_lines_change_nothing(tf, tmp_path, content):
    assert read(tf, tmp_path / "data.csv", content) == ROWS


def test_a_line_end_inside_quotes_stays_as_it_is(tf, tmp_path):
    content = b'a,b\r"x\r\ry",1\r"x\ny",2\r'
    options = {"column_defaults": [[""], [0]]}
    assert read(tf, tmp_path / "data.csv", content, **options)["a"] == [b"x\r\ry", b"x\ny"]


def test_compressed_and_headless_files_too(tf, tmp_path):
    content = gzip.compress(f"{PLAIN}\n".partition("\n")[2].encode("utf-8-sig"))
    options = {"compression_type": "GZIP", "header": False, "column_names": list(ROWS)}
    assert read(tf, tmp_path / "data.gz", content, **options) == ROWS


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("a;b\n1,5;2\n", "Pass field_delim=';'"),
        ("a\tb\n1\t2\n", r"Pass field_delim='\\t'"),
        (f"Sales report\n\n{PLAIN}", "'Sales report'.*title"),
        ("Sales report,,\na,b,c\n1,2,3\n", "title"),
    ],
)
def test_another_separator_or_a_title_is_named(tf, tmp_path, content, words):
    with pytest.raises(ValueError, match=words):
        read(tf, tmp_path / "data.csv", content.encode())


def test_one_column_of_text_is_not_taken_for_another_separator(tf, tmp_path):
    assert read(tf, tmp_path / "data.csv", b"note\nthis; that\n") == {"note": [b"this; that"]}


def test_a_blank_line_in_one_column_is_a_missing_value_as_in_tf1(tf, tmp_path):
    path, content = tmp_path / "data.csv", b"x\n1\n\n3\n"
    assert read(tf, path, content, column_defaults=[[-1]]) == {"x": [1, -1, 3]}
    assert read(tf, path, content) == {"x": [1, 3]}
