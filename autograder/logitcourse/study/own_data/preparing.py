"""From a file's text, and the learner's statement of what each column is, to the table that is fitted."""

import keyword
import re
import unicodedata
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from logitcourse.study.own_data.reading import answers
from polylogit import PolyLogit, Structure
from polylogit.results import PolyLogitResults

Code = str | float
Levels = Sequence[Code] | Mapping[Any, str]
MOST_CATEGORIES = 50
EVERY_COLUMN = "every column"
LIKE_A_CODE = r"-1|-?9+|-?9+[78]|-?(77+|88+)"  # what surveys write for a missing value


@dataclass(frozen=True, repr=False)
class Study:
    """The complete rows of a learner's file, and the part that each column plays. `prepare` makes one.

    Examples
    --------
    >>> from logitcourse.study.own_data import EXAMPLE, prepare, read_file
    >>> from polylogit import Cumulative
    >>> study = prepare(read_file(EXAMPLE), "national", levels=range(1, 6), numbers={"age": (18, 99)})
    >>> study.formula, study.fit(study.formula, Cumulative()).nobs
    ('national ~ age', 1525)
    """

    data: pd.DataFrame
    response: str
    numbers: list[str]
    categories: list[str]
    counts: str | None
    sampling_weights: str | None
    cluster: str | None
    gaps: pd.Series  # how many values each column lacked
    rows_read: int
    labels: dict[str, str]  # each column's title in the file, by its name in the formula

    @property
    def predictors(self) -> list[str]:
        return [*self.categories, *self.numbers]

    @property
    def formula(self) -> str:
        return f"{self.response} ~ {' + '.join(self.predictors)}"

    @property
    def weights(self) -> pd.Series:
        """How much each row counts in an average."""
        column = self.counts or self.sampling_weights
        return self.data[column] if column else pd.Series(1, self.data.index)

    @property
    def people(self) -> pd.Series:
        """How many people were observed in each row, whatever a survey's weights say."""
        return self.data[self.counts] if self.counts else pd.Series(1, self.data.index)

    def predictor(self, title: str) -> pd.Series:
        """A predictor's column, by its title in the file or its name in the formula."""
        if _name(title) not in self.predictors:
            raise ValueError(f"{title!r} is not a predictor. Choose one of {_listing(self.predictors)}.")
        return self.data[_name(title)]

    def fit(
        self, formula: str, structure: Structure, parallel: bool | list[str] | None = None
    ) -> PolyLogitResults:
        """`PolyLogit.from_formula(...).fit()`, with this study's counts, weights and clusters."""
        weights: dict[str, Any] = {"weights": self.counts, "sampling_weights": self.sampling_weights}
        model = PolyLogit.from_formula(formula, self.data, structure, parallel=parallel, **weights)
        return model.fit(cluster=self.cluster)

    def __repr__(self) -> str:
        lines = [f"Formula: {self.formula}", f"Rows used: {len(self.data):,} of {self.rows_read:,}"]
        lines += [f"    {name} is missing in {gaps:,}" for name, gaps in self.gaps.items() if gaps]
        lines.append(f"Levels, in order: {self._counted(self.response)}")
        lines += [f"{name}, reference first: {self._counted(name)}" for name in self.categories]
        amounts = self.data.select_dtypes(float).items()
        lines += [f"{name}: from {values.min():g} to {values.max():g}" for name, values in amounts]
        return "\n".join(lines)

    def _counted(self, name: str) -> str:
        people = self.people.groupby(self.data[name], observed=False).sum()
        return "; ".join(f"{level} ({count:,.0f})" for level, count in people.items())


def prepare(
    table: pd.DataFrame,
    response: str,
    *,
    levels: Levels | None = None,
    numbers: Sequence[str] | Mapping[str, tuple[float, float]] = (),
    categories: Sequence[str] | Mapping[str, Code | Levels] = (),
    missing: Sequence[Code] | Mapping[str, Sequence[Code]] = (),
    counts: str | None = None,
    sampling_weights: str | None = None,
    cluster: str | None = None,
    decimal: str | None = None,
) -> Study:
    """Turn the text that `read_file` gives into a table to fit, and leave out the incomplete rows.

    Capitals and stray spaces do not matter, in names or values. Each column gets a name that a formula can
    hold: "Age (years)" becomes `age_years`.

    Parameters
    ----------
    levels : list or dict
        Every value of the response, in order. A dict names each value, and values with one name are merged.
    numbers : dict
        Each predictor that is an amount, with its lowest and highest possible value.
    categories : list or dict
        The predictors that are groups. A dict gives each one's reference, or its groups in the way of
        `levels`, with the reference first. By default the reference is the commonest group.
    missing : list or dict
        What stands for a missing value, besides a blank. A dict says so by column, and for "every column".
    counts, sampling_weights, cluster : str, optional
        The column that says how many people a row stands for; a survey's weights; which rows belong together.
    decimal : {".", ","}, optional
        Needed only where a number such as 1,250 could be read in two ways.

    Examples
    --------
    >>> from logitcourse.study.own_data import EXAMPLE, prepare, read_file
    >>> levels = {1: "bad", 2: "bad", 3: "fair", 4: "good", 5: "good"}
    >>> prepare(read_file(EXAMPLE), "National", levels=levels, categories={"gender": "male"})
    Formula: national ~ gender
    Rows used: 1,525 of 1,525
    Levels, in order: bad (294); fair (607); good (624)
    gender, reference first: male (713); female (812)
    """
    ranges, groups = _by_name(numbers), _by_name(categories)
    response = _name(response)
    counts, sampling_weights, cluster = (each and _name(each) for each in (counts, sampling_weights, cluster))
    weights = [each for each in (counts, sampling_weights) if each]
    design = [*weights, *([cluster] if cluster else [])]
    used = [response, *groups, *ranges, *design]
    if not ranges and not groups:
        raise ValueError("Name at least one predictor, in numbers= or in categories=.")
    for name, limits in ranges.items():
        if limits is not None and (np.shape(limits) != (2,) or np.asarray(limits).dtype.kind not in "if"):
            raise ValueError(f"Give the range of {name!r} as two numbers, such as (18, 100).")
    if twice := {name for name in used if used.count(name) > 1}:
        raise ValueError(f"The column {_listing(twice)} is given two parts to play. Give it one.")

    table, codes = answers(table), dict(missing) if isinstance(missing, Mapping) else {EVERY_COLUMN: missing}
    shared, titles = _as_list(codes.pop(EVERY_COLUMN, [])), {name: _title(table, name) for name in used}
    own = {_title(table, _name(name)): _as_list(each) for name, each in codes.items()}
    text = {}
    for name, title in titles.items():
        column = _without(table[title].astype(object).fillna("").astype(str).rename(name), own.get(title, []))
        text[name] = _without(column, _codes_that_apply(shared, column, ranges.get(name), name in design))
    if blank := [name for name in used if text[name].empty]:
        raise ValueError(f"The column {_listing(blank)} is blank or missing in every row.")

    data = {response: _in_levels(text[response], levels)}
    data |= {name: _category(text[name], given) for name, given in groups.items()}
    for name in [*ranges, *weights]:
        data[name] = _number(text[name], decimal, table.attrs.get("separator", ","))
    for name, limits in ranges.items():
        if limits is None:
            _look_for_codes(text[name], data[name], are_stated=titles[name] in own)
        elif len(outside := text[name][~data[name].between(*limits)]):
            raise ValueError(
                f"{_where(outside)}, which is outside its range of {limits[0]:g} to {limits[1]:g}. Add it to "
                "missing= if it is a code for no answer. Otherwise correct the file, or the range."
            )
    if cluster:
        data[cluster] = text[cluster].str.casefold()

    read = pd.DataFrame(data)
    complete = read.dropna()
    if complete.empty:
        raise ValueError(f"No row is complete. The missing values are: {read.isna().sum().to_dict()}.")
    for name, given in groups.items():
        if given is not None and complete[name].cat.categories[0] not in set(complete[name]):
            raise ValueError(f"No complete row of {name!r} has its reference. Choose another.")
    complete = complete.assign(**{name: complete[name].cat.remove_unused_categories() for name in groups})
    labels = {name: table.attrs.get("titles", {}).get(title, title) for name, title in titles.items()}
    parts = response, list(ranges), list(groups), counts, sampling_weights, cluster
    return Study(complete, *parts, read.isna().sum(), len(table), labels)


def _by_name(columns: Any) -> dict[str, Any]:
    given = columns if isinstance(columns, Mapping) else dict.fromkeys(_as_list(columns))
    return {_name(title): setting for title, setting in given.items()}


def _name(title: object) -> str:
    """A column's title as a name that a formula can hold."""
    name = re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", str(title)).lower()).strip("_")
    if keyword.iskeyword(name):
        return f"{name}_"
    return name if name.isidentifier() else f"x_{name}"


def _key(value: object) -> str:
    """What two spellings of one value share: " Agree." and "agree", or 2, "2.0" and "2,00"."""
    text = " ".join(unicodedata.normalize("NFKC", str(value)).casefold().replace("’", "'").split())
    return re.sub(r"^(-?\d+)[.,]00?$", r"\1", text.replace("−", "-").removesuffix(".") or text)


def _as_list(given: Any) -> list[Any]:
    return [given] if np.isscalar(given) else list(given)


def _listing(values: Any) -> str:
    values = list(values)
    return ", ".join(map(repr, values[:20])) + (", …" if len(values) > 20 else "")


def _title(table: pd.DataFrame, name: str) -> str:
    """The column that has this name, or else this title, such as the question that Qualtrics calls Q1."""
    titles = table.attrs.get("titles", {})
    found = [each for each in table.columns if _name(each) == name]
    found = found or [each for each in table.columns if each in titles and _name(titles[each]) == name]
    if not found:
        raise ValueError(
            f"The file has no column {name!r}. Its columns are {_listing(table.columns)}. If those are not "
            "names, make the header the file's first line, with a name for every column."
        )
    if len(found) > 1:
        raise ValueError(f"The columns {_listing(found)} have the same name. Rename one.")
    return found[0]


def _codes_that_apply(shared: list[Code], text: pd.Series, limits: Any, is_design: bool) -> list[Code]:
    """Of the codes for every column, those for this one. A 9 may mean "refused", and also be a real count."""
    present = set(map(_key, text.unique()))
    doubtful = [int(code) for code in map(_key, shared) if code in present and re.fullmatch(r"-?\d+", code)]
    by_column = "Give missing= by column, as in {'every column': ['NA'], 'my column': [8, 9]}."
    if inside := [code for code in doubtful if limits is not None and limits[0] <= code <= limits[1]]:
        raise ValueError(f"In {text.name!r}, {_listing(inside)} may be real or missing. {by_column}")
    if real := [code for code in doubtful if is_design and code >= 0]:
        warnings.warn(f"In {text.name!r}, {_listing(real)} was kept as real. {by_column}", stacklevel=3)
    return [code for code in shared if _key(code) not in map(str, real)]


def _without(text: pd.Series, codes: list[Code]) -> pd.Series:
    """The cells that hold a value."""
    absent = {"", *map(_key, codes)}
    return text[~text.isin([value for value in text.unique() if _key(value) in absent])]


def _where(text: pd.Series) -> str:
    return f"{text.name!r} holds {_listing(text.unique()[:5])} (first on line {text.index[0]})"


def _in_levels(text: pd.Series, levels: Levels | None) -> pd.Series:
    if levels is None or isinstance(levels, str | set | frozenset) or len(levels) < 2:
        raise ValueError(
            f"Give the levels of {text.name!r} as a list, in their order. The file cannot say what that is, "
            f"even if they are numbers. Its values are {_listing(text.unique())}."
        )
    pairs = list(levels.items() if isinstance(levels, Mapping) else zip(levels, levels, strict=True))
    names = {_key(value): str(name) for value, name in pairs}
    if len(names) < len(pairs):
        raise ValueError(f"A value is listed twice among the levels {_listing(levels)}.")
    named = text.map({value: names.get(_key(value)) for value in text.unique()})
    if named.isna().any():
        raise ValueError(
            f"{_where(text[named.isna()])}, which is not among the levels {_listing(levels)}. Add it to "
            "them in its place, add it to missing= if it is no answer, or correct the file."
        )
    order = list(dict.fromkeys(names.values()))
    if unused := [name for name in order if name not in set(named)]:
        raise ValueError(f"Nobody is at the level {_listing(unused)} of {text.name!r}. Do not list it.")
    return named.astype(pd.CategoricalDtype(order, ordered=True))


def _category(text: pd.Series, reference: Code | Levels | None) -> pd.Series:
    """The groups as they are listed, or else each under its commonest spelling, with the reference first."""
    if isinstance(reference, list | tuple | Mapping):
        return _in_levels(text, reference).cat.as_unordered()
    spellings: dict[str, str] = {}
    for value in text.value_counts().index:
        spellings.setdefault(_key(value), value)
    if len(spellings) > MOST_CATEGORIES:
        raise ValueError(
            f"{text.name!r} has {len(spellings)} different values, and the limit is {MOST_CATEGORIES}. If "
            "it is an amount, put it in numbers=. If it says which rows belong together, give it as cluster=."
        )
    for suspects, advice in [
        (["na", "n/a", "#n/a", "nan", "null", ".", "-", "?"], "a missing value. Add it to missing="),
        (["total", "grand total"], "a row of totals. Delete that row"),
    ]:
        if found := [value for value in text.unique() if _key(value) in suspects]:
            raise ValueError(
                f"{_where(text[text.isin(found)])}, which looks like {advice}, or rename it if it is a group."
            )
    if reference is not None and _key(reference) not in spellings:
        raise ValueError(
            f"{text.name!r} has no {reference!r}. Its values are {_listing(spellings.values())}."
        )
    tidy = text.map({value: spellings[_key(value)] for value in text.unique()})
    first = list(tidy.value_counts().index[:1]) if reference is None else [spellings[_key(reference)]]
    return tidy.astype(pd.CategoricalDtype(first + sorted(set(spellings.values()) - set(first))))


def _number(text: pd.Series, decimal: str | None, separator: str) -> pd.Series:
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal= is "." or ",", and not {decimal!r}.')
    decimal = decimal or _decimal_mark(text, separator)
    point, thousands = re.escape(decimal), "[ ',]" if decimal == "." else "[ '.]"
    number = rf"[-+−]?(?=.*\d)(?:\d*|[1-9]\d{{0,2}}(?:{thousands}\d{{3}})+)(?:{point}\d*)?(?:[eE][-+]?\d+)?"
    plain = text.str.replace(thousands, "", regex=True).str.replace(decimal, ".").str.replace("−", "-")
    values = pd.to_numeric(plain.where(text.str.fullmatch(number)), errors="coerce").astype(float)
    if not np.isfinite(values).all():
        raise ValueError(
            f"{_where(text[~np.isfinite(values)])}, which is not a number. Add it to missing= if it is no "
            "answer. If it is a value label of Stata or SPSS, read the file with codes=True. Otherwise "
            "correct the file, or put the column in categories=."
        )
    return values


def _decimal_mark(text: pd.Series, separator: str) -> str:
    """The mark that some value of the column shows to be the decimal one."""
    could_be_thousands = text.str.fullmatch(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
    last_marks = text[~could_be_thousands].str.extract(r"^[-+−\d.,' ]*([.,])\d+$", expand=False).dropna()
    if len(last_marks):
        return last_marks.mode()[0]
    # Spreadsheets that divide cells by semicolons mostly write 1.250 for twelve hundred and fifty.
    unclear = text[could_be_thousands & (text.str.contains(",") | (separator == ";"))]
    if len(unclear):
        raise ValueError(
            f"{_where(unclear)}, where the mark may set off either decimals or thousands. "
            'Say which mark sets off decimals, with decimal="." or decimal=",".'
        )
    return "."


def _look_for_codes(text: pd.Series, values: pd.Series, are_stated: bool) -> None:
    """In a number with no range. Only the codebook can say whether 99 is an age or means "no answer"."""
    distinct, advice = np.unique(values), f"state its range: numbers={{{text.name!r}: (low, high)}}."
    others = [value for value in distinct if not re.fullmatch(LIKE_A_CODE, f"{value:.15g}")]
    if len(others) > 1 and not are_stated:
        margin = 0.15 * (others[-1] - others[0])
        lowest = max(others[0] - margin, 0) if others[0] >= 0 else others[0] - margin
        if len(apart := text[~values.between(lowest, others[-1] + margin)]):
            raise ValueError(
                f"{_where(apart)}, which stands apart like a code for a missing value. If it is one, add it "
                f"to missing=. If it is real, {advice}"
            )
    ends = ", ".join(f"{value:g}" for value in np.union1d(distinct[:3], distinct[-4:]))
    warnings.warn(
        f"The smallest and largest values of {text.name!r} are {ends}. If one is a code for a missing "
        f"value, the results will be wrong. To be safe, {advice}",
        stacklevel=3,
    )
