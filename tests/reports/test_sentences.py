"""Holds every sentence and figure of the page to the saved result, over invented whole schools.

A sentence that no check below knows fails the test, so new wording needs a check.
"""

import re
from dataclasses import replace

import numpy as np
import pytest
from kits import questions
from kits.reports import Page, analysed, unlinked_classes
from kits.whole_schools import PRIMARY, SECONDARY, SMALL, Story, invent, invent_district

from classlens.reports.findings import first_screen, word_finding
from classlens.reports.findings.grouping import group_label
from classlens.reports.language import words_for
from classlens.reports.privacy import recipients_copy
from classlens.reports.render import standalone_page, top_files
from classlens.reports.view import cohorts_of, current

MARK = r"\d+\.\d"
#: "from 7.1 to 5.0" or "5.0", with its subject if the sentence quotes several.
QUOTE = re.compile(rf"(?:from ({MARK}) to )?({MARK})(?: in (\w+))?")
KINDS = {
    "electives": (replace(SMALL, classes=(8, 2, 4)), ""),
    "streamed": (replace(SMALL, classes=(9,), dealing=("test",), terms=4), ""),
    "no ids": (replace(SMALL, classes=(6, 3), ids=False), ""),
    "low is good": (replace(SMALL, classes=(6, 3)), "scale: {worst: 10, best: 0}"),
    "sets": (replace(SECONDARY, classes=(5,)), "sets: [Maths]"),
    "primary": (PRIMARY, ""),
}


def stories(rng, plan):
    """A fall in one subject, a change in all, and two swapped subjects."""
    if plan.teaching_groups:
        return (Story(-2, "10 History 2"), Story(2, "10 English 4"))
    year, first, second = plan.first_year, *plan.compulsory[:2]
    names = [f"{year}A{number + 1}" for number in rng.permutation(plan.classes[0])]
    return (
        Story(-1.8, names[0], first, terms_ago=int(rng.integers(2))),
        Story(rng.choice([-1.4, 1.4]), names[1]),
        Story(1.8, names[2], first),
        Story(-1.8, names[2], second),
    )


@pytest.fixture(scope="module", params=[(kind, seed) for kind in KINDS for seed in (0, 1)], ids=str)
def school(request, tmp_path_factory):
    kind, seed = request.param
    rng, (plan, settings) = np.random.default_rng([len(kind), seed]), KINDS[kind]
    plan = replace(plan, stories=stories(rng, plan) if seed == 0 else ())
    saved = analysed(
        tmp_path_factory.mktemp("s"), invent(rng, plan), f"methods: [ward]\n{settings}"
    )
    return recipients_copy(saved)


def newest(results):
    return current(cohorts_of(results, words_for("en")))


def sentences(text):
    return [part for part in re.split(r"(?<=\.) ", text) if part]


def hold(text, checks):
    """Each sentence must be known, and pass the check of its kind."""
    for sentence in sentences(text):
        matches = [(re.fullmatch(pattern, sentence), check) for pattern, check in checks.items()]
        known = [(match, check) for match, check in matches if match]
        assert known, f"no check for: {sentence}"
        match, check = known[0]
        assert check(*match.groups()), sentence


def quotes(text, subject, after, before=None):
    """Whether the marks in the text are those, subject by subject."""
    found = QUOTE.findall(text)
    return found and all(
        float(new) == after[name or subject] and (not old or float(old) == before[name or subject])
        for old, new, name in found
    )


def analysis_before(results, analysis, term):
    while analysis.term != term:
        since = analysis.since
        (analysis,) = [
            one for one in results.analyses if (one.term, one.cohort) == (since.term, since.cohort)
        ]
    return analysis


def overall(analysis):
    return {subject.name: subject.figures.mean for subject in analysis.by_subject}


def published(results, analysis, result, term):
    """The averages that the report of `term` gave this class."""
    earlier = analysis_before(results, analysis, term)
    return next(one.means for one in earlier.classes if one.key == result.key)


def finding_checks(results, finding):
    (now,) = [a for a in results.analyses if (a.term, a.cohort) == (finding.term, finding.cohort)]
    subject, up = finding.subject or now.course, finding.direction == "up"
    takers = [one for one in now.classes if subject in one.means]
    named = [one for one in now.classes if one.name == finding.class_name] or takers
    result = named[0] if len(named) == 1 else None
    who = result.name if result else f"Year {finding.year}"
    means = result.means if result else overall(now)

    def then(term):
        if result:
            return published(results, now, result, term)
        return overall(analysis_before(results, now, term))

    def progress():
        both = [result.progress.get(subject), result.progress_since_baseline.get(subject)]
        return next(made for made in both if made and made.since == finding.since)

    def is_stronger(first, second, name):
        (scale,) = [one.scale for one in now.by_subject if one.name == name]
        return (first - second) * (scale.best - scale.worst) > 0

    def missing(count, total, mark):
        (marked,) = [one for one in now.by_subject if one.name == subject]
        figures = result.figures[subject] if result else marked.figures
        under = sum(figures.bands[: marked.band_edges.index(marked.pass_mark) + 1])
        return (int(count), int(total), float(mark)) == (under, figures.marks, marked.pass_mark)

    def halves(name, strong, strong_mean, weak, weak_mean):
        saved = result.halves
        counts = (int(strong), int(weak)) == (saved.strong_students, saved.weak_students)
        marks = (saved.strong_means[name], saved.weak_means[name])
        return counts and (float(strong_mean), float(weak_mean)) == marks

    def opposite(names):
        others = [one for one in results.findings if one.class_name == finding.class_name]
        found = {
            one.subject
            for one in others
            if one.kind == "progress" and one.direction != finding.direction
        }
        return set(re.split(", | and ", names)) <= found

    def are_takers(text):
        names = [one.name for one in takers]
        return text == f"{len(names)} classes" or re.split(", | and ", text) == names

    def all_classes(text):
        before = finding.since and overall(analysis_before(results, now, finding.since))
        return quotes(text, subject, overall(now), before)

    return {
        rf"{who} (gained|lost) ground (?:in (\w+)|across its subjects)\.": lambda way, name: (
            finding.kind == "progress" and (way == "gained") == up and name == subject
        ),
        rf"{who} has far (stronger|weaker) marks than all the other classes.*": lambda way: (
            result.apart == {"stronger": "above", "weaker": "below"}[way]
        ),
        rf"{who} stands far lower in {subject} than in its other subjects\.": lambda: is_stronger(
            overall(now)[subject], means[subject], subject
        ),
        rf"{who} as a whole has (stronger|weaker) marks in {subject}\.": lambda way: (
            (way == "stronger")
            == is_stronger(means[subject], then(finding.since)[subject], subject)
        ),
        rf"{who} may need support in {subject}\.": lambda: finding.kind == "support",
        rf"{who} is split into a stronger and a weaker half\.": lambda: result.halves,
        r"Since (.+), its average went (.+)": lambda term, text: (
            term == finding.since and quotes(text, subject, means, then(term))
        ),
        r"It averages (.+)": lambda text: quotes(text, subject, means),
        r"In (.+) it averaged (.+)": lambda term, text: quotes(text, subject, then(term)),
        r"All classes: (.+)": all_classes,
        rf"It did ({MARK}) marks (better|worse) than students with equal earlier marks\.": (
            lambda size, way: (
                (way == "better") == up and progress().estimate == float(size) * (1 if up else -1)
            )
        ),
        r"Its students were followed from their classes in (.+)\.": lambda term: (
            term == finding.since and finding.linked_by == "students"
        ),
        r"With no student ids, this is weaker evidence\.": lambda: finding.linked_by == "names",
        r"This was also found last term\.": lambda: finding.held_two_terms,
        r"Last term it went the other way, .*": lambda: finding.reverses_last_term,
        r"The only other class is (.+), so .*": lambda name: name == finding.only_against,
        r"It is now in (?:group|band) (\w) .*": lambda letter: (
            result.moved and letter == result.group
        ),
        r"It went the other way in (.+): check that no marks were swapped\.": opposite,
        r"(?:At least )?(\d+) of its (\d+) students miss the pass mark of (.+)\.": missing,
        rf"In (\w+), (\d+) students average ({MARK}) and .* (\d+) average ({MARK})\.": halves,
        r"This is from the marks of (.+)\.": are_takers,
        r"There is no other class to set it against\.": lambda: len(takers) == 1,
        r"Teaching at two levels may help\.": lambda: result.halves,
        r"Marks cannot tell whether the papers or .*": lambda: finding.kind == "shift",
    }


def test_every_finding_is_worded_as_it_was_saved(school):
    cohorts = newest(school)
    page = Page(standalone_page(school, "en")).text
    for finding in school.findings:
        point = word_finding(finding, cohorts)
        hold(f"{point.title}. {point.text} {point.aside}", finding_checks(school, finding))
        assert f"{point.title} {point.text}" in page


@pytest.mark.parametrize("change", [-1.2, 1.2])
@pytest.mark.parametrize("subject", [None, "Maths"])
def test_a_school_s_change_is_worded_as_it_was_saved(tmp_path, change, subject):
    plan = replace(SMALL, classes=(3,), electives=(), terms=2, ceilings=0)
    plans = [replace(plan, name=f"Hill {letter}") for letter in "ABCDEFGH"]
    plans[2] = replace(plans[2], stories=(Story(change, subject=subject),))
    terms = invent_district(np.random.default_rng(0), plans)
    district = recipients_copy(analysed(tmp_path, terms, "methods: [ward]"))
    (finding,) = [one for one in district.findings if one.kind == "school"]
    point = word_finding(finding, newest(district))
    before, after = (district.school_averages[term, "Hill C"] for term in district.terms)
    way = "gained ground on" if change > 0 else "lost ground to"
    assert point.title == f"Hill C {way} its district" + (f" ({subject})" if subject else "")
    hold(
        point.text,
        {r"Since Term 1, its average went (.+)": lambda text: quotes(text, subject, after, before)},
    )


@pytest.mark.parametrize("sign", [1, -1])
def test_marking_and_gaps_are_worded_as_they_were_saved(tmp_path, sign):
    plan = replace(questions.SCHOOL, classes=(10,), electives=(), terms=2, ceilings=0)
    planted = {
        "growth": 0.7 * sign,
        "growth_in": "Maths",
        "lenient": ("10A2", "History", 1.6 * sign),
    }
    tables = questions.school(np.random.default_rng(0), plan, gap=-1, **planted)
    school = recipients_copy(questions.analyse(tmp_path, tables))
    (cohort,) = newest(school)
    told = {one.kind: str(word_finding(one, [cohort])) for one in school.findings}

    (marking,) = [one for one in cohort.now.questions.marking["History"] if one.name == "10A2"]
    mark = cohort.by_name["", "10A2"].means["History"]
    assert told["marking"] == (
        f"10A2’s marks in History look {'generous' if sign > 0 else 'strict'} beside its exam: "
        f"Its marks in History average {mark}, and its exam {marking.exam_mean}. In other classes, "
        f"students with the same exam marks get about {mark - marking.estimate:.1f}. "
        "This is a case for moderation."
    )
    before, after = (-term.now.questions.gaps["Maths"][0].estimate for term in cohort.terms)
    assert sign * (after - before) > 0
    assert told["gap"] == (
        f"Year 10: The gap for Free meals “Yes” {'grew' if sign > 0 else 'shrank'} in Maths: "
        f"In Maths, these students were {before} marks behind the others in Term 1, "
        f"and are now {after} marks behind them."
    )


def test_what_was_checked_is_what_has_an_estimate(school):
    cohorts = newest(school)
    classes = [result for cohort in cohorts for result in cohort.now.classes]
    made = [
        progress
        for result in classes
        for progress in [*result.progress.values(), *result.progress_since_baseline.values()]
    ]
    checked = [result for result in classes if result.progress]
    sizes = [size for cohort in cohorts for size in cohort.now.sensitivity.change.values()]
    answer = first_screen(school, cohorts, words_for("en"))[0]
    untitled = [point.text for point in answer.points if not point.title]
    assert len(answer.points) - len(untitled) == min(len(school.findings), 7)
    hold(
        " ".join([answer.lead, *untitled]),
        {
            r"(\d+) findings?(?:, the most important first)?\.": lambda count: (
                int(count) == len(school.findings)
            ),
            r"Nothing is clear enough to be called a finding\.": lambda: not school.findings,
            r"(\d+) more findings?\.": lambda count: int(count) == len(school.findings) - 7,
            r"Checked for change since (.+): (\d+) classes in (\d+) subjects\.": lambda t, n, s: (
                set(re.split(", | and ", t)) == {progress.since for progress in made}
                and int(n) == len(checked)
                and int(s) == len({name for result in checked for name in result.progress})
            ),
            r"(\d+) more class(?:es)? ha(?:s|ve) no earlier marks, .*": lambda count: (
                int(count) == len(classes) - len(checked)
            ),
            rf"A change of under ({MARK})(?: to ({MARK}))? marks could have been missed\.": (
                lambda low, high: (float(low), float(high or low)) == (min(sizes), max(sizes))
            ),
            r"Any class that came close .*": lambda: (
                "progress" not in {f.kind for f in school.findings}
            ),
            r"With no student ids, .*": lambda: "names" in {one.linked_by for one in made},
        },
    )


def verdict_checks(cohorts):
    now = cohorts[0].now
    by_name = {result.name: result for result in now.classes}
    differing = [subject.name for subject in now.by_subject if subject.differs]
    courses = [one.now.verdict for one in cohorts if not one.in_sets]

    def gap(subject, size, first, first_mean, second, second_mean):
        means = by_name[first].means[subject], by_name[second].means[subject]
        told = float(first_mean), float(second_mean)
        return told == means and float(size) == pytest.approx(abs(means[0] - means[1]))

    return {
        r"The classes do not differ by more than chance\.": lambda: (
            now.verdict == "alike" and not differing
        ),
        r"The classes differ in (.+), but not clearly in .*": lambda names: (
            now.verdict == "alike" and set(re.split(", | and ", names)) == set(differing)
        ),
        rf"A gap of up to ({MARK}) marks in (\w+) cannot be ruled out\.": lambda size, subject: (
            float(size)
            == now.sensitivity.gap[subject]
            == max(map(now.sensitivity.gap.get, now.subjects))
        ),
        r"The classes differ(?: by more than chance)?\.": lambda: now.verdict != "alike",
        r"The marks show no clear line between them, .*": lambda: (
            now.verdict == "continuum" and len(now.groups) < len(now.classes)
        ),
        r"The classes fall into (\d+) distinct groups\.": lambda count: (
            now.verdict == "groups" and int(count) == len(now.groups)
        ),
        rf"In (\w+) the gap is ({MARK}): (.+) averages ({MARK}) and (.+) averages ({MARK})\.": gap,
        r"They differ (in .+)\.": lambda text: (
            ("overall level" in text, "strong subjects" in text, "far apart" in text)
            == tuple(aspect in now.tests.differ_in for aspect in ("level", "profile", "spread"))
        ),
        r"Their averages: (.+)\.": lambda text: covers(text, now.classes),
        r"The classes differ in (\d+) of (\d+) courses compared\.": lambda count, total: (
            (int(count), int(total)) == (len(courses) - courses.count("alike"), len(courses))
        ),
        r"The classes show no clear difference in the (\d+) courses compared\.": lambda total: (
            courses == ["alike"] * int(total)
        ),
    }


def covers(text, classes):
    """Whether each range in the text runs from the lowest of those classes to the highest."""
    ranges = re.findall(rf"({MARK})(?: to ({MARK}))? in (\w+)", text)
    for low, high, subject in ranges:
        means = [result.means[subject] for result in classes if subject in result.means]
        if (float(low), float(high or low)) != (min(means), max(means)):
            return False
    return bool(ranges)


def test_each_year_s_lines_say_its_verdict_and_no_more(school):
    cohorts = newest(school)
    answers = first_screen(school, cohorts, words_for("en"))
    for year in {cohort.now.year for cohort in cohorts}:
        own = [cohort for cohort in cohorts if cohort.now.year == year]
        (answer,) = [one for one in answers if one.question == f"Year {year}"]
        gaps = [str(point) for point in answer.points if "the gap is" in point.title]
        hold(" ".join([answer.lead, *gaps]), verdict_checks(own))
        lettered = {point.letter: point for point in answer.points if point.letter}
        assert bool(lettered) == bool(re.search("groups|bands", answer.lead))
        for letter, point in lettered.items():
            members = [result.name for result in own[0].now.classes if result.group == letter]
            assert [link.text for link in point.links] == members
        for point in answer.points:
            if point.title == "Differ":
                differ = [one for one in own if one.now.verdict != "alike" and not one.in_sets]
                assert [link.text for link in point.links] == [one.now.course for one in differ]


def test_a_label_is_true_of_each_class_and_no_two_groups_share_one(school):
    for cohort in cohorts_of(school, words_for("en")):
        labels = {group.letter: group_label(cohort, group.letter) for group in cohort.groups}
        assert len(set(labels.values())) == len(labels)
        for letter, label in labels.items():
            members = cohort.members[letter]
            assert "averaging" not in label or covers(label, members)
            for result in members:
                # Averages are rounded, so a lead may be off by one step.
                leads = {
                    one.name: (result.means[one.name] - one.figures.mean)
                    * np.sign(one.scale.best - one.scale.worst)
                    for one in cohort.core
                    if one.name in result.means
                }
                level = np.mean(list(leads.values()))
                assert "stronger results" not in label or level > -0.1
                assert "weaker results" not in label or level < 0.1
                assert "in two halves" not in label or result.halves
                for way, names in re.findall(
                    r"(especially|less) strong in (.+?)(?=, [a-z]|$)", label
                ):
                    sign = 1 if way == "especially" else -1
                    named = [name for name in leads if name in names]
                    assert all(sign * leads[name] > -0.1 for name in named)


def test_no_two_findings_contradict_each_other(school):
    titles = [word_finding(finding, newest(school)).title for finding in school.findings]
    assert len(set(titles)) == len(titles)
    for one, other in [("gained ground", "lost ground"), ("stronger marks", "weaker marks")]:
        assert not {title.replace(one, other) for title in titles if one in title} & set(titles)


def test_the_tables_and_cards_have_every_class_with_its_saved_figures(school):
    page = Page(standalone_page(school, "en"))
    for cohort in newest(school):
        for result in cohort.now.classes:
            cells = []
            for subject in cohort.subjects:
                cell = f"{result.means[subject]:.1f}" if subject in result.means else "–"
                if made := result.progress.get(subject):
                    cell += f" {made.estimate:+.1f}".replace("-", "−").replace("+0.0", "0.0")
                if any(
                    found.class_name == result.name and found.subject in (None, subject)
                    for found in school.findings
                    if found.cohort == cohort.now.cohort and subject in result.means
                ):
                    cell += " Finding"
                cells.append(cell)
            lead = cohort.letter(result) if cohort.now.course else result.students
            assert " ".join(f"{result.name} {lead} {' '.join(cells)}".split()) in page.text
            history = [then for then in cohort.track(result) if then]
            for subject in result.means:
                figures = [then.figures[subject] for then in history]
                if all(sum(one.bands) == one.marks for one in figures):
                    told = [f"{one.mean:.1f} {'·'.join(map(str, one.bands))}" for one in figures]
                    assert " ".join([subject, *told]) in page.text


def test_only_classes_that_moved_are_said_to_and_each_in_its_term(school):
    html = standalone_page(school, "en").decode()
    told = {
        (term, name)
        for term, links in re.findall(
            r"Moved to another group in (.+?)</strong>(.+?)</li>", html, re.S
        )
        for name in re.findall(r'">(.+?)</a>', links)
    }
    assert told == {
        (term.now.term, result.name)
        for cohort in newest(school)
        for result in cohort.now.classes
        for term, then in zip(cohort.terms, cohort.track(result), strict=True)
        if then and then.moved and term.groups and term.before.groups and not cohort.now.course
    }


def test_every_class_name_links_to_its_card(school):
    files = top_files(school, "en")
    assert unlinked_classes(files["report.html"], school) == []
    cards = dict(
        re.findall(
            r'(?s)<article class="card" id="(.+?)".+?<strong>(.+?)<', files["report.html"].decode()
        )
    )
    links = re.findall(r'<a href="#(class-.+?)">(.+?)</a>', files["report.html"].decode())
    assert all(text.startswith(cards[card]) for card, text in links if not text.startswith("<text"))


#: The words that give a direction, in English and in Vietnamese.
DIRECTIONS = {
    "gained ground": "tiến lên",
    "lost ground": "sa sút",
    "far stronger": "tốt hơn hẳn",
    "far weaker|far lower": "kém hẳn",
    "has stronger marks": "tốt lên",
    "has weaker marks": "kém đi",
    "marks better": "làm tốt hơn \\d",
    "marks worse": "làm kém \\d",
    "stronger results": "kết quả tốt hơn",
    "weaker results": "kết quả yếu hơn",
    "especially strong": "nổi trội",
    "less strong": "chưa mạnh",
}


def test_vietnamese_has_the_same_figures_names_and_directions_in_each_place(school):
    """The English is held to the saved result above, so this holds the Vietnamese to it too."""
    subjects = {subject.name for one in school.analyses for subject in one.by_subject}
    facts = re.compile(rf"Term \d|[+−]?\d[\w.,]*(?<![.,])%?|{'|'.join(subjects)}")
    english, vietnamese = (
        Page(
            re.sub(
                rb'(?s)<svg.*?</svg>|<section id="provenance".*',
                b"",
                standalone_page(school, language),
            )
        ).texts
        for language in ("en", "vi")
    )
    for one, other in zip(english, vietnamese, strict=True):
        told = facts.findall(other.translate(str.maketrans(".,", ",.")))
        # A translation may put a subject or a term elsewhere, but no mark in place of another.
        assert sorted(facts.findall(one)) == sorted(told), (one, other)
        assert re.findall(MARK, one) == re.findall(MARK, " ".join(told)), (one, other)
        for word, translated in DIRECTIONS.items():
            counts = len(re.findall(word, one.lower())), len(re.findall(translated, other.lower()))
            assert counts[0] == counts[1], (one, other)
