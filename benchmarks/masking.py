"""How many real names the masking alters, and how many minted secrets it lets through.

    python benchmarks/masking.py FOLDER...

Each name of a file or folder under a FOLDER is tried as bare text, as a profile's name would be.
"""

import os
import random
import string
import sys

from roomscan.keys.masking import masked

TRIALS = 2000
PIECE = 8  # a secret has leaked if this many of its characters stand together
LOWER, DIGITS = string.ascii_lowercase, string.digits
ALPHABETS = {
    "letters and digits": string.ascii_letters + DIGITS,
    "lower case and digits": LOWER + DIGITS,
    "base64": string.ascii_letters + DIGITS + "+/",
    "with symbols": string.ascii_letters + DIGITS + "!#$%&*+-_",
    "hex": "0123456789abcdef",
}
LENGTHS = (12, 16, 20, 24, 32)


def names_under(folders):
    walks = (each for folder in folders for each in os.walk(folder))
    return sorted({name for _, inner, files in walks for name in (*inner, *files)})


def share_masked(alphabet, length):
    chance = random.Random(length)
    secrets = ["".join(chance.choices(alphabet, k=length)) for _ in range(TRIALS)]
    shown = masked([f"profile '{secret}'" for secret in secrets])
    leaks = sum(
        any(secret[start : start + PIECE] in text for start in range(length - PIECE + 1))
        for secret, text in zip(secrets, shown, strict=True)
    )
    return 1 - leaks / TRIALS


def main():
    names = names_under(sys.argv[1:])
    altered = [name for name, shown in zip(names, masked(names), strict=True) if shown != name]
    print(f"{len(altered)} of {len(names):,} names are altered:", *altered, sep="\n  ")
    print("Masked, by length:", *LENGTHS)
    for title, alphabet in ALPHABETS.items():
        print(f"  {title}:", *(f"{share_masked(alphabet, length):.1%}" for length in LENGTHS))


if __name__ == "__main__":
    main()
