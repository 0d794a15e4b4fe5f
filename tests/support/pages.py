"""The samples in a Markdown page."""

import re


def samples(page: str, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", page, re.MULTILINE | re.DOTALL)


def c_samples(page: str) -> list[tuple[str, str]]:
    """Each C sample with its output, which must be the next block of the page."""
    found = re.findall(r"```c\n(.*?)```\n\n```text\n(.*?)```", page, re.DOTALL)
    assert len(found) == len(samples(page, "c")) > 0
    return found


def commands(page: str, program: str = "") -> list[tuple[str, str]]:
    """What follows each prompt and the program's name, with what it prints."""
    found = re.findall(rf"^\$ {program} ?(.*)\n((?:[^$`].*\n)*)", page, re.MULTILINE)
    assert found
    return found
