"""What a Gradescope bundle knows about its course. It has no secret, no names and no marks."""

from dataclasses import dataclass

import msgspec

from autograder.bank.variant import Variant
from autograder.grading.jobs import GradingSpec

FORMAT = 1
INDEX = "course.json"
# Gradescope has no blank score, and a zero would pass for a grade.
NO_GRADE = -1


@dataclass(frozen=True)
class Member:
    id: str
    aliases: tuple[str, ...]  # their other ids, and those of their partners
    emails: list[str]  # as `plain_id` gives them
    spec: str  # the file that holds their GradingSpec


@dataclass(frozen=True)
class Bundle:
    members: list[Member]
    common_spec: str  # empty for an exam, where everyone has their own
    show: str  # when students see their results, as Gradescope spells it
    format: int = FORMAT


def encode(value: Bundle | GradingSpec) -> bytes:
    return msgspec.json.encode(value, enc_hook=vars)


def decode_bundle(content: bytes) -> Bundle:
    return msgspec.json.decode(content, type=Bundle)


def decode_spec(content: bytes) -> GradingSpec:
    return msgspec.json.decode(content, type=GradingSpec, dec_hook=lambda _, numbers: Variant(**numbers))
