"""`logitcourse new`: an assignment to start from."""

from pathlib import Path

from logitcourse.assignment import built_in, find_assignment, key_of
from logitcourse.files.writing import check_name

NOTEBOOK = """\
# NAME

<!-- instructions -->

```python
STUDENT_ID = ""
```

```python
import numpy as np
import pandas as pd

from logitcourse import homework
from polylogit import Adjacent, Baseline, Continuation, Cumulative, PolyLogit
from polylogit.datasets import load_contraception

draw = homework.Draw("NAME", STUDENT_ID)
```

These are the probabilities of three ways to travel to work, in an invented town.

```python
shares = draw.distribution("travel", ["bus", "car", "bicycle"])
shares
```

**Question 1 (2 points).** Store the odds of car against bus in `car_odds`.

```python question="car_odds"
### BEGIN SOLUTION
car_odds = shares["car"] / shares["bus"]
### END SOLUTION
```

`women` is your own sample of 800 married women in Indonesia, with the contraceptive `method` of each.

```python
women = draw.sample("women", load_contraception(), 800)
women.head()
```

**Question 2 (4 points).** Fit a baseline-category model of `method` on `age` and `children`, with none
as the reference. Store the slope of `children` in each logit, long-term and then short-term, in `slopes`.

```python question="slopes"
### BEGIN SOLUTION
fit = PolyLogit.from_formula("method ~ age + children", women, Baseline("none")).fit()
slopes = fit.coef.loc["children"]
### END SOLUTION
```

**Question 3 (1 point).** Store one letter, in quotes, in `structure`.

<!-- options: structure -->

```python question="structure"
### BEGIN SOLUTION
structure = "b"
### END SOLUTION
```

**Question 4 (3 points, written).** In two or three sentences, say what your slopes mean.

<!-- #region question="meaning" -->
### BEGIN SOLUTION
Among women of the same age, each further child multiplies the odds of a method, against none, by the
exponential of that method's slope. Both slopes are positive, so both odds rise.
### END SOLUTION
<!-- #endregion -->
"""

KEY = '''\
"""The key to NAME. `given` holds the variables of the notebook's set-up cells, for one student."""

from logitcourse.key import Baseline, Choice, Question, Right, Slopes, Wrong


def questions(given):
    structure = Choice(
        "Which structure suits the three ways to travel?",
        Wrong("Cumulative", "order-assumed", "No way to travel is lower than another."),
        Right("Baseline-category"),
        Wrong("Continuation-ratio", "stages-assumed", "Nobody passes through one on the way to another."),
    )
    return {
        # A plain value: a number, list, dict, Series or DataFrame.
        "car_odds": Question(2, given.shares["car"] / given.shares["bus"]),
        # A problem, which also recognises the usual mistakes.
        "slopes": Question(4, Slopes(Baseline("none"), "method ~ age + children", given.women, "children")),
        "structure": Question(1, structure),
        # With no answer here, you mark it yourself.
        "meaning": Question(3),
    }
'''


def write_starter(name: str, copied: str | None = None) -> tuple[Path, Path]:
    """Write NAME.md and its key, as the starter or a copy of a built-in assignment. Nothing is replaced."""
    notebook = Path(name.removesuffix(".md") + ".md")
    check_name(notebook.stem)
    if notebook.stem in built_in():
        raise ValueError(f"{notebook.stem} is a built-in assignment. Give yours another name.")
    if copied is None:
        texts = [text.replace("NAME", notebook.stem) for text in (NOTEBOOK, KEY)]
    elif copied in built_in():
        original = find_assignment(copied)
        texts = [path.read_text(encoding="utf-8") for path in (original.notebook_path, original.key_path)]
        texts = [text.replace(copied, notebook.stem) for text in texts]
    else:
        raise ValueError(f"--from takes one of {', '.join(built_in())}; got {copied!r}.")

    paths = notebook, key_of(notebook)
    for path in paths:
        if path.exists():
            raise ValueError(f"{path} is there already. Choose another name, or move it.")
    paths[1].parent.mkdir(parents=True, exist_ok=True)
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text, encoding="utf-8", newline="\n")
    return paths
