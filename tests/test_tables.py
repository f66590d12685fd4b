import csv

from voicemill.corpus.records import Corpus, Rejection
from voicemill.corpus.tables import write_tables


def test_names_come_back_as_written_and_formulas_stay_text(tmp_path):
    plain = ["NA", "007", "-ann", "@ann", 'a\t"b"\nc', "Zoë", "x=1"]
    formulas = ["=1+1", "@SUM(A1)", "-2+cmd|' /C calc'!A0", "+SUM(1)"]
    rejected = {name: [Rejection(recording=f"{name}/a", reason="silent")] for name in plain + formulas}
    paths = [tmp_path / name for name in ("utterances", "speakers", "rejected")]
    write_tables(Corpus(utterances=[], verdicts=[], rejected=rejected), *paths)
    with paths[2].open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file, dialect="excel-tab"))
    assert [row["speaker"] for row in rows] == plain + [f"'{name}" for name in formulas]
    assert {(row["start"], row["end"]) for row in rows} == {("", "")}
