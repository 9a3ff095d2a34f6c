"""The runner of the guides notices a change in what a page shows, but not in what it omits."""

import subprocess

import pytest
import transcripts

PAGE = """\
<!-- file: notes/words.txt -->
```text
{words}
```

```console
$ cat notes/words.txt; false
first
…
last
$ echo $?
1
```
"""


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        ("first a b last", "first … last"),
        ("first c last", "first … last"),
        ("other a b last", "other … last"),
        ("first a b other", "first … other"),
        ("first a last more", "first … last more"),
        ("first last", "first last"),
    ],
)
def test_a_page_gets_the_real_output(words, shown, tmp_path):
    page = PAGE.format(words=words.replace(" ", "\n"))
    command = ["/bin/sh", "-c", transcripts.script(page)]
    printed = subprocess.check_output(command, cwd=tmp_path, env={}, text=True)
    real = transcripts.with_real_output(page, transcripts.outputs(printed))
    assert real == page.replace("first\n…\nlast", shown.replace(" ", "\n"))
