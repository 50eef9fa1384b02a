import pytest

from classlens.configs import load_config
from classlens.tasks.analyse import analyse_exports
from classlens.tasks.demo import write_demo


@pytest.mark.parametrize(
    ("language", "term", "chemistry", "maths"),
    [("en", "Term 2", "Chemistry", "Maths"), ("vi", "Học kỳ 2", "Hóa học", "Toán")],
)
def test_the_findings_are_just_the_planted_stories(language, term, chemistry, maths, tmp_path):
    config = load_config(write_demo(tmp_path, language))
    results = analyse_exports(config.model_copy(update={"methods": ()}))
    assert results.terms[-1] == f"2026-2027 {term}"
    chemistry_fall, rise, halves, harder_paper = [
        (one.kind, one.class_name or one.year, one.subject, one.direction)
        for one in results.findings
    ]
    assert chemistry_fall == ("progress", "11A6", chemistry, "down")
    assert rise == ("progress", "12A9", None, "up")
    assert halves[:2] == ("halves", "10A4")
    assert harder_paper == ("shift", "10", maths, "down")
    assert (results.analyses[-1].verdict, len(results.analyses[-1].groups)) == ("groups", 3)
