"""From a file's text, and the learner's statement of what each column is, to the table that is fitted."""

import keyword
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from polylogit import PolyLogit, Structure
from polylogit.results import PolyLogitResults

Code = str | float
MOST_CATEGORIES = 50
LIKE_A_MISSING_CODE = r"-1|-?9+|-?9+[78]|-(77+|88+)|777+|888+"


@dataclass(frozen=True, repr=False)
class Study:
    """The complete rows of a learner's file, and the part that each column plays. `prepare` makes one.

    Examples
    --------
    >>> from logitcourse.study.own_data import EXAMPLE, prepare, read_file
    >>> from polylogit import Cumulative
    >>> study = prepare(read_file(EXAMPLE), "national", levels=[1, 2, 3, 4, 5], numbers=["age"])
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
        lines += [
            f"{name}: from {min(self.data[name]):g} to {max(self.data[name]):g}" for name in self.numbers
        ]
        return "\n".join(lines)

    def _counted(self, name: str) -> str:
        people = self.people.groupby(self.data[name], observed=False).sum()
        return "; ".join(f"{level} ({count:,.0f})" for level, count in people.items())


def prepare(
    table: pd.DataFrame,
    response: str,
    *,
    levels: Sequence[Code] | Mapping[Any, str] | None = None,
    numbers: Sequence[str] = (),
    categories: Sequence[str] | Mapping[str, Code] = (),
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
    table : DataFrame
        From `read_file`.
    response : str
    levels : list or dict
        Every value of the response, in order. A dict names each value, and values with one name are merged.
    numbers : list of str
        The predictors that are amounts.
    categories : list or dict
        The predictors that are groups. A dict gives each one's reference, which is otherwise its commonest.
    missing : list or dict
        What stands for a missing value, besides a blank: in every column, or by column.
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
    references = categories if isinstance(categories, Mapping) else dict.fromkeys(_as_list(categories))
    amounts, groups = [_name(each) for each in _as_list(numbers)], [_name(each) for each in references]
    response = _name(response)
    counts, sampling_weights, cluster = (each and _name(each) for each in (counts, sampling_weights, cluster))
    weights = [each for each in (counts, sampling_weights) if each]
    used = [response, *groups, *amounts, *weights, *([cluster] if cluster else [])]
    if not amounts and not groups:
        raise ValueError("Name at least one predictor, in numbers= or in categories=.")
    if twice := {name for name in used if used.count(name) > 1}:
        raise ValueError(f"The column {_listing(twice)} is given two parts to play. Give it one.")

    if isinstance(missing, Mapping):
        codes = {str(_column(table, _name(name)).name): _as_list(each) for name, each in missing.items()}
    else:
        codes = dict.fromkeys(used, _as_list(missing))
    text = {name: _without(_column(table, name), codes.get(name, [])) for name in used}
    if blank := [name for name in used if text[name].empty]:
        raise ValueError(f"The column {_listing(blank)} is blank or missing in every row.")

    data = {response: _response(text[response], levels)}
    data |= {
        name: _category(text[name], given) for name, given in zip(groups, references.values(), strict=True)
    }
    for name in [*amounts, *weights]:
        data[name] = _number(text[name], decimal, table.attrs.get("separator", ","))
        if name in amounts and not (isinstance(missing, Mapping) and name in codes):
            _refuse_missing_codes(data[name])
    if cluster:
        data[cluster] = text[cluster].str.casefold()

    read = pd.DataFrame(data)
    complete = read.dropna()
    if complete.empty:
        raise ValueError(f"No row is complete. The missing values are: {read.isna().sum().to_dict()}.")
    for name, given in zip(groups, references.values(), strict=True):
        if given is not None and complete[name].cat.categories[0] not in set(complete[name]):
            raise ValueError(f"No complete row of {name!r} has its reference, {given!r}. Choose another.")
    complete = complete.assign(**{name: complete[name].cat.remove_unused_categories() for name in groups})
    gaps = read.isna().sum()
    return Study(complete, response, amounts, groups, counts, sampling_weights, cluster, gaps, len(read))


def _name(title: object) -> str:
    """A column's title as a name that a formula can hold."""
    name = re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", str(title)).lower()).strip("_")
    if keyword.iskeyword(name):
        return f"{name}_"
    return name if name.isidentifier() else f"x_{name}"


def _key(value: object) -> str:
    """What two spellings of one value share: " Agree" and "agree", or 2, "2.0" and "2,00"."""
    text = " ".join(unicodedata.normalize("NFKC", str(value)).casefold().replace("’", "'").split())
    return re.sub(r"^(-?\d+)[.,]00?$", r"\1", text.replace("−", "-"))


def _as_list(given: Any) -> list[Any]:
    return [given] if np.isscalar(given) else list(given)


def _listing(values: Any) -> str:
    values = list(values)
    return ", ".join(map(repr, values[:20])) + (", …" if len(values) > 20 else "")


def _column(table: pd.DataFrame, name: str) -> pd.Series:
    found = [k for k, title in enumerate(table.columns) if _name(title) == name]
    if not found:
        raise ValueError(
            f"The file has no column {name!r}. Its columns are {_listing(table.columns)}. If those are not "
            "names, make the header the file's first line, with a name for every column."
        )
    if len(found) > 1:
        raise ValueError(f"The columns {_listing(table.columns[found])} have the same name. Rename one.")
    return table.iloc[:, found[0]].astype(object).fillna("").astype(str).rename(name)


def _without(text: pd.Series, codes: list[Code]) -> pd.Series:
    """The cells that hold a value."""
    absent = {"", *map(_key, codes)}
    return text[~text.isin([value for value in text.unique() if _key(value) in absent])]


def _where(text: pd.Series) -> str:
    return f"{text.name!r} holds {_listing(text.unique()[:5])} (first on line {text.index[0]})"


def _response(text: pd.Series, levels: Sequence[Code] | Mapping[Any, str] | None) -> pd.Series:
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
            "levels= in its place, add it to missing= if it is no answer, or correct the file."
        )
    order = list(dict.fromkeys(names.values()))
    if unused := [name for name in order if name not in set(named)]:
        raise ValueError(f"Nobody is at the level {_listing(unused)}. Take it out of levels=, or missing=.")
    return named.astype(pd.CategoricalDtype(order, ordered=True))


def _category(text: pd.Series, reference: Code | None) -> pd.Series:
    """Each group under its commonest spelling, with the reference first."""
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
            "answer, correct the file, or put the column in categories=."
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


def _refuse_missing_codes(values: pd.Series) -> None:
    """A 999 or a −1 that stands well apart from the other values would be fitted as a real amount."""
    distinct = pd.Series(values.unique())
    like_a_code = distinct.map("{:.15g}".format).astype(str).str.fullmatch(LIKE_A_MISSING_CODE)
    others, suspects = distinct[~like_a_code], distinct[like_a_code]
    margin = 0.15 * (others.max() - others.min())
    apart = suspects[~suspects.between(others.min() - margin, others.max() + margin)]
    below_zero = suspects[(suspects < 0) & (others.min() >= 0)]
    if len(others) > 1 and (codes := ", ".join(f"{code:.15g}" for code in sorted({*apart, *below_zero}))):
        raise ValueError(
            f"{values.name!r} runs from {others.min():g} to {others.max():g}, apart from {codes}, which "
            f"looks like a code for a missing value. If so, give missing={{{values.name!r}: [{codes}]}}. "
            f"If it is real, give missing={{{values.name!r}: []}}."
        )
