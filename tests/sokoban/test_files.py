import gymnasium as gym
import pytest
from pushing import SOKOBAN, board_in, from_text

ONE, TWO = "#####\n#@$.#\n#####", "  ####\n###  #\n#+$$.###\n# *    #\n########"
BOARDS = [ONE, "--####--\n###--#--\n#+$$.###\n#-*----#\n########"]


def read(env):
    return {info["task_id"]: board_in(first) for first, info in (env.reset(seed=seed) for seed in range(env.num_tasks))}


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        (f"{ONE}\n\n{TWO}", "1 2"),
        (f"; 0\n{ONE}\n\n; 1\n{TWO}\n\n", "0 1"),
        (f"; My set, #1 of 2\n\n; 7\n'Easy!'\n\n{ONE}\n; 8\n; by Bob\n{TWO}\n", "7 8"),
        (f"; My set\n{ONE}\n; 7\n\n{TWO}\n; 8\n", "7 8"),
        (f"Title: Set\n\n; 7\n{ONE}\n\n; 8\n{TWO}", "7 8"),
        (f"Title: Set\n\n{ONE}\nTitle: a\n\n{TWO}", "1 2"),
        (f"; My set\nLevel 7\n{ONE}\nLevel 8\n{TWO}\x1a", "Level\xa07 Level\xa08"),
        (f"#####\n# 1 #\n#####\n\n#*#*#\n\n#7\n{ONE}\n\n*** #2 ***\n\n### 8 ###\n{TWO}", "7 8"),
        (f"{ONE}\nComment:\n####\n#@$#\n####\nComment-End:\n\n{TWO}".replace("\n", "\r\r\n"), "1 2"),
        (f"{ONE}\n\n{TWO}".translate(str.maketrans("@+$*", "pPbB")), "1 2"),
        (f"Level-A\n{ONE}\nLevel-B\n{TWO}", "Level-A Level-B"),
        (f"Title: Set\nAuthor: Zoë\n\n{ONE}\nTitle: a\nSolution:\n2r3(uL)\n\n{TWO}\nTitle: b\nComment: *hard*", "a b"),
        (f"Title: a\n{ONE}\n\nTitle: b\n{TWO}", "a b"),
        (f"##########\n# My set #\n##########\n\n# by me@example.org\n{ONE}\n\n# by me@example.org\n{TWO}", "1 2"),
        ("\ufeff" + f"{ONE}\n \n{TWO}\n".replace("\n", "  \r\n"), "1 2"),
        (f"{ONE}\n\n{TWO}".replace("\n", "\r"), "1 2"),
        (f"{ONE}\n\n{TWO.replace(' ', '_')}", "1 2"),
        (f"{ONE}\n\n{BOARDS[1]}", "1 2"),
        (f"{ONE}\n\n{TWO}".replace("\n", "\n    ").replace("#####", "    #####", 1), "1 2"),
        ("5#|#pb.#|5#\n2-4#|3#2-#|#P2b.3#|#-B4-#|2(4#)", "1 2"),
        (f"{ONE.replace('.#', '.# ; here')}\n\n{TWO}", "1 2"),
    ],
)
def test_collections_load_as_people_save_them(tmp_path, text, ids):
    assert read(from_text(tmp_path, text)) == dict(
        zip([id.replace("\xa0", " ") for id in ids.split(" ")], BOARDS, strict=True)
    )


def test_a_folder_is_read_in_order_whatever_its_titles_encoding(tmp_path, monkeypatch):
    (folder := tmp_path / "my levels").mkdir()
    (folder / "b.SOK").write_bytes(f"Author: Zoë\n{TWO}".encode("latin-1"))
    (folder / "a.txt").write_text(ONE)
    (folder / "README.txt").write_text("# Levels\n\nHave fun.")
    monkeypatch.setenv("HOME", str(tmp_path))
    assert read(gym.make(SOKOBAN, tasks="~/my levels")) == {"a.txt/1": BOARDS[0], "b.SOK/1": BOARDS[1]}


@pytest.mark.parametrize(
    ("level", "fault"),
    [
        ("#####\n#@$x#\n#####", "line 6: 'x' is not a symbol"),
        ("#####\n#@\t$.#\n#####", r"line 6: '\\t' is not a symbol"),
        ("#######\n#@$ooo#\n#######", "line 6: 'o' is not a symbol"),
        ("6#|#@x$.#|6#|", "line 5: 'x' is not a symbol"),
        ("#####\n#@$.#  <- start\n#####", "line 6: '<' is not a symbol"),
        ("######\n#@$. #\n#    x\n######", "line 7: 'x' is not a symbol"),
        ("#####\n# $.#\n#####", "line 5: .* 0 players"),
        ("######\n#@$. #\n#  @ #\n######", "line 7: .* 2 players"),
        ("######\n#@$$.#\n######", r"line 5: .* boxes \(2\) as goals \(1\)"),
        ("#####\n#   #\n#####", "line 5: .* 0 players"),
        ("#####\n#@* #\n#####", "line 5: .* on a goal already"),
        ("#####\n#@$.#\n## ##", "line 7: .* gap"),
        ("#####\n#@$.#", "line 6: .* gap"),
        ("######\n#@$#.#\n######", "line 6: .* walled off"),
        ("61#|#@$.56-#|61#", "line 5: .* limit is 60"),
        ("#@$.999(999(999#))", "line 5: .* limit of 60"),
    ],
)
def test_a_bad_level_is_named_by_file_line_and_fault(tmp_path, level, fault):
    with pytest.raises(ValueError, match=rf"level\.xsb, {fault}"):
        from_text(tmp_path, f"{ONE}\n\n{level}\n\n{TWO}")


@pytest.mark.parametrize("content", [b"", b"Nothing here.", ONE.encode("utf-16")])
def test_a_file_without_levels_says_so(tmp_path, content):
    (tmp_path / "a.xsb").write_bytes(content)
    with pytest.raises(ValueError, match=r"a\.xsb.*(no level|not UTF-8)"):
        gym.make(SOKOBAN, tasks=tmp_path / "a.xsb")
