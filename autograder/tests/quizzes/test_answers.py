"""A quiz's answers, against a calculator that sees only the printed question. And what guessing earns."""

import re
from collections import defaultdict
from itertools import accumulate, pairwise
from math import exp, log, prod, sqrt
from statistics import mean

import pytest

from logitcourse.checking.numeric import Value
from logitcourse.drills import concepts, topics
from logitcourse.quizzes.options import options_of
from logitcourse.quizzes.questions import versions_of
from logitcourse.randomising.draw import Numbers

NUMBER = r"-?\d+(?:\.\d+)?"
CALCULATIONS = [topic for topic in topics() if topic not in concepts.TOPICS]


def numbers(text):
    return [float(each) for each in re.findall(NUMBER, text.replace("−", "-"))]


def expit(x):
    return 1 / (1 + exp(-x))


def logit(p):
    return log(p / (1 - p))


def shares(weights):
    return [weight / sum(weights) for weight in weights]


def differences(totals):
    return [b - a for a, b in pairwise([0, *totals, 1])]


class Printed:
    """A question's words, its list of `label: value`, and the rows of its table."""

    def __init__(self, text):
        self.text = text = text.replace("−", "-")
        listed = re.findall(rf"^- (.*): ({NUMBER})$", text, re.M)
        self.labels, self.values = [label for label, _ in listed], [float(value) for _, value in listed]
        self.listed = dict(zip(self.labels, self.values, strict=True))
        rows = re.findall(r"^\| (\S[^|]*) \| ([-\d. |]*\d) \|$", text, re.M)
        rows += re.findall(r"^(negative|neutral|positive)((?: +\d+){3})$", text, re.M)
        self.rows = {label: numbers(cells) for label, cells in rows}

    def __contains__(self, words):
        return words in self.text

    def word(self, pattern):
        return re.search(pattern, self.text)[1]

    def number(self, pattern):
        return float(self.word(pattern.replace("#", f"({NUMBER})")))


def to_logits(q):
    p = q.values
    if "baseline" in q:
        reference = q.word(r"with (\w+) as")
        return [log(each / q.listed[reference]) for level, each in q.listed.items() if level != reference]
    if "adjacent" in q:
        return [log(a / b) for a, b in pairwise(p)]
    if "backward" in q:
        return [log(sum(p[:k]) / p[k]) for k in range(1, len(p))]
    if "continuation" in q:
        return [log(sum(p[k + 1 :]) / p[k]) for k in range(len(p) - 1)]
    return [logit(total) for total in accumulate(p[:-1])]


def through_stages(eta):
    go_on = [expit(each) for each in eta]
    return [prod(go_on[:k]) * (1 - q) for k, q in enumerate([*go_on, 0])]


def to_probabilities(q, eta):
    if "baseline" in q:
        levels = q.word(r"probabilities of ([\w, ]+?)(?:\.| for)").split(", ")
        place = levels.index(q.word(r" vs (\w+)"))
        return shares([exp(each) for each in [*eta[:place], 0, *eta[place:]]])
    if "adjacent" in q:
        return shares([exp(sum(eta[k:])) for k in range(len(eta) + 1)])
    if "backward" in q:
        return through_stages(eta[::-1])[::-1]
    return through_stages(eta) if "continuation" in q else differences(map(expit, eta))


def person(q):
    score, urban = q.number("score = # and"), "urban = yes" in q
    eta = [a + b * score + c * urban for a, b, c in zip(*q.rows.values(), strict=True)]
    return eta if "Find the logits" in q else to_probabilities(q, eta)


def scores(q):
    outcomes = [q.labels.index(level) for level in re.findall(r"\*\*(\w+)\*\*", q.text)]
    patients = list(zip([q.values[:3], q.values[3:]], outcomes, strict=True))
    brier = [sum((each - (k == y)) ** 2 for k, each in enumerate(p)) for p, y in patients]
    return [mean(-log(p[y]) for p, y in patients), mean(brier)]


def sample_size(q):
    numerator = (
        12 * (q.number("those are #") + q.number("and #\\. These")) ** 2 / log(q.number("ratio of #")) ** 2
    )
    return [numerator / (1 - sum(each**3 for each in p)) for p in (q.values, [q.values[0], 1 - q.values[0]])]


def best_then_worst(q):
    best, worst = q.word(r"that (\w+) is"), q.word(r"then (\w+) as")
    rest = sum(exp(-u) for item, u in q.listed.items() if item != best)
    return [exp(q.listed[best]) / sum(map(exp, q.values)) * exp(-q.listed[worst]) / rest]


def comparison(q):
    logits, dummies = q.number("has # ordered") - 1, q.number("which has # levels") - 1
    slopes, df = {
        "Both have free": ((2 + dummies) * logits, dummies * logits),
        "Both have parallel": (2 + dummies, dummies),
        "the larger free ones": ((2 + dummies) * logits, (2 + dummies) * (logits - 1)),
        "except region's": (2 + dummies * logits, dummies * (logits - 1)),
    }[q.word("(Both have free|Both have parallel|the larger free ones|except region's)")]
    small, large = q.values
    return [2 * (large - small), df, -2 * large + 2 * (logits + slopes)]


def other_software(q):
    (a, b, c), slopes = q.values[:3], [-each for each in q.values[3:]]
    if "OrderedModel" in q:
        return [a, a + exp(b), a + exp(b) + exp(c), *slopes]
    return [-a, -b, -c, *slopes] if "acat" in q else [a, b, c, *slopes]


def two_groups(q):
    first, second = zip(*q.rows.values(), strict=True)
    ratios = [sum(first[k + 1 :]) / first[k] / (sum(second[k + 1 :]) / second[k]) for k in range(3)]
    return [*(sum(first[k:] + second[k:]) for k in range(3)), *ratios]


def stack(q):
    people = re.findall(r"^\d +(\w+) +(\d+)$", q.text, re.M)
    blocks = [("positive", 1, 1), ("neutral", 1, 0), ("negative", -1, 1), ("neutral", -1, 0)]
    rows = [
        (sign * int(x), outcome) for name, sign, outcome in blocks for rating, x in people if rating == name
    ]
    return [x for x, _ in rows] + [outcome for _, outcome in rows]


def from_a_stack(q):
    positive, negative, slope = q.values
    if "adjacent-category" in q:
        return [negative, -positive, -slope]
    shift = slope * q.number("x = #")
    if "the score" in q:
        return [expit((positive - negative) / 2 + shift)]
    return shares([exp(positive + shift), 1, exp(negative - shift)])[:1]


def rates(q):
    table = list(q.rows.values())
    if "hit rate" in q:
        return [sum(table[k][k] for k in range(3)) / sum(map(sum, table))]
    if "each observed class" in q:
        return [shares(row)[k] for k, row in enumerate(table)]
    k = list(q.rows).index(q.word(r"of (\w+) against"))
    rest = table[:k] + table[k + 1 :]
    return [shares(table[k])[k], sum(row[k] for row in rest) / sum(map(sum, rest))]


def closed_form(q):
    total, best, worst = q.values
    p = (total - worst + best) / (2 * total)
    if "standard error" in q:
        return [1 / sqrt(2 * total * p * (1 - p))]
    return [log((total - worst) / (total - best)) if "trinomial" in q else logit(p)]


def larger_change(q):
    slopes = q.rows[q.word(r"rise of \d in (\w+)")]
    return [exp(q.number("rise of #") * slopes["of car vs" in q])]


def marginal_effects(q):
    average = sum(p * slope for p, slope in q.rows.values())
    return [p * (slope - average) for p, slope in q.rows.values()]


def residual(q):
    n, p, observed = q.values
    return [(observed - n * p) / sqrt(n * p * (1 - p))]


def rebased(q):
    slopes, new = q.listed | {"train": 0}, q.word(r"against (\w+)")
    return [slope - slopes[new] for level, slope in slopes.items() if level != new]


# Words that tell which question it is, and its answer by the definitions.
CALCULATOR = {
    "What is its logit": lambda q: [logit(q.number("probability #"))],
    "What is its probability": lambda q: [expit(q.number("logit #"))],
    "From these probabilities": to_logits,
    "logits. Find the probabilities": lambda q: to_probabilities(q, q.values),
    "reference. Find the probabilities": lambda q: to_probabilities(q, q.values),
    "a line in the dose": lambda q: [expit(q.values[0] + q.values[1] * q.values[2])],
    "Among smokers": lambda q: [exp(q.values[0] + q.values[1])],
    "odds ratio of none against": lambda q: [exp(sum(q.rows["dose"][: 3 if "against severe" in q else 2]))],
    "vs walk for a rise": larger_change,
    "city against town": lambda q: [exp(c - t) for _, t, c in zip(*q.rows.values(), strict=True)],
    "95% limits": lambda q: [exp(q.values[0] + z * q.values[1]) for z in (-1.96, 1.96)],
    "its new probability": lambda q: [expit(logit(q.values[0]) + log(q.values[1]))],
    "someone with": person,
    "marginal effect": marginal_effects,
    "prints these values": other_software,
    "VGAM's `multinomial`": rebased,
    "Two invented models": comparison,
    "test of region": lambda q: [
        2 * (q.values[1] - q.values[0]),
        (q.number("one of #") - 1) * (q.number("has # levels") - 1),
    ],
    "test of parallel slopes": lambda q: [
        2 * (q.rows["free slopes"][0] - q.rows["parallel slopes"][0]),
        2 * (q.number("has # levels") - 2),
    ],
    "risk set": two_groups,
    "Pearson residual": residual,
    "empirical cumulative": lambda q: [
        log((n + 0.5) / (sum(q.values) - n + 0.5)) for n in accumulate(q.values[:-1])
    ],
    "Brier score": scores,
    "four shares with it": lambda q: differences(
        expit(logit(n) + log(q.number("by #"))) for n in accumulate(q.values[:-1])
    ),
    "Whitehead": sample_size,
    "Build the stack": stack,
    "the number of rows": lambda q: [sum(q.values) + q.values[1], q.values[0] + q.values[2]],
    "What is their score": lambda q: [(q.values[1] + q.values[2]) / (sum(q.values) + q.values[1])],
    "A stack was fitted": from_a_stack,
    "predicted  negative": rates,
    "shown and chosen": closed_form,
    "has run out of": lambda q: shares([exp(u) for item, u in q.listed.items() if f"out of {item}" not in q]),
    "picked as best": best_then_worst,
    "save one day": lambda q: [q.listed["days"] / q.listed["price"]],
    "one more unit of dose associated": lambda q: [exp(q.rows["dose"][0])],
}
SECOND_LOGIT = {
    "baseline-category": "*moderate* rather than *none*",
    "adjacent-category": "*mild* rather than *moderate*",
    "continuation-ratio": "*moderate or severe* rather than *mild*",
    "cumulative": "*none or mild* rather than *moderate or severe*",
}


def letters_that_are_right(question):
    q = Printed(question.text)
    (calculate,) = (calculate for words, calculate in CALCULATOR.items() if words in q)
    answer = calculate(q)
    words = SECOND_LOGIT[q.word(r"has ([\w-]+) logits")] if question.topic == "reading-a-fit" else ""

    def is_the_answer(text):
        printed = re.findall(NUMBER, text.replace("−", "-"))
        halves = [0.5 * 10.0 ** -len(each.partition(".")[2]) for each in printed]
        return text.endswith(words) and all(
            abs(float(each) - exact) <= half + 1e-9
            for each, exact, half in zip(printed, answer, halves, strict=True)
        )

    return [
        letter for letter, option in zip("ABCD", question.options, strict=True) if is_the_answer(option.text)
    ]


def questions_on(topic, quizzes, versions):
    """Each quiz sets one task, so several are needed to meet all of a topic's tasks."""
    return [paper[0] for seed in range(quizzes) for paper in versions_of([topic], versions, str(seed))]


def assert_sound(question):
    assert letters_that_are_right(question) == [question.letter], question
    assert len({option.text for option in question.options}) == 4, question
    for option in question.options:
        assert all(f"`{mistake}`" in option.feedback for mistake in option.mistakes)
    assert "np." not in repr(question), question
    assert sum(not option.mistakes for option in question.options) == 1


@pytest.mark.parametrize("topic", CALCULATIONS)
def test_the_key_agrees_with_a_calculator(topic):
    for question in questions_on(topic, 16, 1):
        assert_sound(question)


SLIPS = {
    "log-base-10": lambda x: x / log(10),
    "odds-without-log": exp,
    "probability-for-logit": expit,
    "upside-down": lambda x: -x,
    "complement": lambda p: 1 - p,
    "odds-for-probability": lambda p: p / (1 - p),
}


def test_an_option_is_what_the_mistake_in_its_feedback_gives():
    met = set()
    for question in questions_on("odds", 10, 5):
        q = Printed(question.text)
        (right,) = CALCULATOR[q.word("(What is its .*)[?]")](q)
        for option in question.options:
            for mistake in SLIPS.keys() & option.mistakes:
                assert numbers(option.text) == [pytest.approx(SLIPS[mistake](right), abs=0.0051)]
                met.add(mistake)
    assert met == set(SLIPS)


@pytest.mark.parametrize("topic", ["baseline", "adjacent", "continuation", "cumulative", "predictions"])
def test_the_working_leads_to_the_answer(topic):
    for question in questions_on(topic, 6, 1):
        *_, (before, values), (last, ending) = [
            ("", ""),
            *re.findall(r"^- (.*): (.*)$", question.working, re.M),
        ]
        ending = numbers(ending)
        if last == "their total":
            reached = [weight / ending[0] for weight in numbers(values)]
        elif before == "odds":
            reached = to_probabilities(Printed(question.text), list(map(logit, ending)))
        elif last == "odds":
            reached = list(map(log, ending))
        else:
            reached = map(
                sum, zip(Printed(question.text).rows["Intercept"], numbers(values), ending, strict=True)
            )
        assert list(reached) == pytest.approx(numbers(question.options[question.right].text), abs=0.007)


def last_zeros(text):
    return sum(len(each) - len(each.rstrip("0")) for each in re.findall(r"\.\d+", text))


def from_the_middle(texts):
    values = [sum(numbers(text)[:1]) for text in texts]
    return [abs(sum(v < value for v in values) - sum(v > value for v in values)) for value in values]


def from_the_others(texts):
    rows = [numbers(text) for text in texts]
    return [
        round(sum(abs(a - b) for other in rows for a, b in zip(row, other, strict=False)), 6) for row in rows
    ]


def shared_digits(texts):
    rows = [list(map(abs, numbers(text))) for text in texts]
    return [sum(a == b for other in rows for a, b in zip(row, other, strict=False)) for row in rows]


# A guesser picks the option with the most, or the least, of one of these. A tie is decided by chance.
CUES = {
    "length": lambda texts: list(map(len, texts)),
    "place": lambda texts: [0, 1, 2, 3],
    "place from the middle": lambda texts: [1, 0, 0, 1],
    "final zeros": lambda texts: list(map(last_zeros, texts)),
    "first value": lambda texts: [sum(numbers(text)[:1]) for text in texts],
    "first value from the middle": from_the_middle,
    "distance from the others": from_the_others,
    "numbers shared with others": shared_digits,
}


def guessers_scores(questions):
    scores = defaultdict(list)
    for question in questions:
        for cue, measure in CUES.items():
            values = measure([option.text for option in question.options])
            for end in (max, min):
                scores[f"{end.__name__} {cue}"].append(
                    (values[question.right] == end(values)) / values.count(end(values))
                )
    return {guesser: mean(each) for guesser, each in scores.items()}


def test_no_rule_of_thumb_earns_much_more_than_chance():
    scores = guessers_scores([question for topic in topics() for question in questions_on(topic, 16, 1)])
    assert max(scores.values()) < 0.35, scores


@pytest.mark.parametrize(
    "topic", ["binary-regression", "choices", "stacking", "scores", "cut-offs", "best-worst"]
)
def test_an_answer_remembered_from_practice_or_a_neighbour_is_of_little_use(topic):
    answers = [question.options[question.right].text for question in questions_on(topic, 1, 12)]
    assert len(set(answers)) >= 9


@pytest.mark.slow
def test_a_thousand_versions_of_every_topic():
    """Run with -s, it prints the guessers' scores, which QUIZZES.md quotes."""
    by_topic = {}
    for topic in topics():
        questions = questions_on(topic, 100, 10)
        for question in questions if topic in CALCULATIONS else []:
            assert_sound(question)
        by_topic[topic] = scores = guessers_scores(questions)
        print(f"{topic}: {max(scores.values()):.1%} for {max(scores, key=scores.get)}")
    overall = {guesser: mean(each[guesser] for each in by_topic.values()) for guesser in scores}
    print(*(f"{guesser}: {score:.1%}" for guesser, score in overall.items()), sep="\n")
    assert max(overall.values()) < 0.28


def test_a_value_within_the_keys_tolerance_is_no_wrong_option():
    problem = Value(12.5, tolerance=1, rounded=(13.25, "You rounded."), summed=(50, "You added."))
    offered = {name for option in options_of(problem, Numbers("1")) for name in option.mistakes}
    assert "summed" in offered and "rounded" not in offered
