"""The library's errors in the words that Python's users and scikit-learn's checks search for."""

import re


def with_parameters(text: str, names: dict[str, str]) -> str:
    """`names` has the parameter for each key of the spec that is called something else."""
    return re.sub(r"`(\w+)`", lambda key: f"`{names.get(key[1], key[1])}`", text)


def worded(error: ValueError, names: dict[str, str], n_rows: int | None) -> ValueError:
    text = with_parameters(str(error), names)
    text = re.sub(r"\bsetting `", "parameter `", text)
    text = re.sub(r"\b(is missing|missing values?)", r"\1 (NaN)", text, count=1)
    text = text.replace("an `impute`", "a `SimpleImputer`").replace("`impute`", "`SimpleImputer`")
    text = text.replace("`one-hot`", "`OneHotEncoder`")
    text = text.replace("leave the weights out", "leave out `sample_weight`")
    if "counts of 0 or more" in text and re.search(r" -\d", text):
        text = f"Negative values in data: {text}"
    return ValueError(f"{text} (n_samples=1)" if n_rows == 1 else text)
