"""How an operator's arguments follow from one size, and the search for a way that it accepts."""

import heapq
import itertools
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ascops import DType, Shape
from ascops_devkit.check import _choices
from ascops_devkit.check._case import Case
from ascops_devkit.check._choices import ABSENT, DEFAULT, Choice
from ascops_devkit.check._given import Given
from ascops_devkit.check._sizes import FORMS, FRIENDLY, Size, forms_for
from ascops_devkit.check._subject import Subject

_MOST_TRIED = 1500
_LEFT_OPEN = "inference leaves the shape"

Recipe = tuple[int, ...]
"""For each slot, the number of its choice."""


@dataclass(frozen=True)
class Slot:
    """One thing to decide."""

    role: str
    """form, size, input, output or attr."""
    name: str
    choices: Sequence[Choice]
    is_shape: bool = False
    """Whether only a tensor's shape is in question, and no number."""
    is_integers: bool = False
    """Whether it holds sizes, axes or the like, which the other arguments must agree with."""
    has_default: bool = False
    """Whether its author has chosen a value, which only a refusal that names it overrules."""

    @property
    def is_inferred(self) -> bool:
        return self.role == "output" and self.choices[0].make((1,)) is DEFAULT

    def words(self, choice: Choice) -> str:
        verb = "has" if self.role == "form" or (self.is_shape and choice is not ABSENT) else "is"
        return f"{self.name} {verb} {choice.words}"


class Recipes:
    """All the ways to call an operator with one row of dtypes."""

    def __init__(
        self,
        subject: Subject,
        dtypes: Mapping[str, DType],
        given: Given,
        known: Mapping[str, Sequence[Any]],
    ) -> None:
        """`known` has, by attribute, values that the project itself uses."""
        self._dtypes, self._shape = dtypes, given.main_shape(subject)
        count = 1 if self._shape else None
        forms = [_fixed(words, None) for words in forms_for(subject.name)]
        self.slots = [
            Slot("form", "the main shape", forms[:count]),
            Slot("size", "", [_fixed(str(size), None) for size in FRIENDLY][:count]),
        ]

        numbers = {each.name for each in subject.inputs if _choices.holds_numbers(subject, each)}
        counts = {each.name for each in subject.attrs if each.kind is int}
        # An OpDef that states none gets 0, or an empty value.
        defaults = {each.name for each in subject.attrs if not each.required and each.default}

        def add(role: str, name: str, stated: Mapping[str, Any], choices: list[Choice]) -> None:
            only = [_fixed("as given", stated[name])] if name in stated else None
            is_shape = role != "attr" and name not in numbers
            is_integers = not is_shape and name in (counts if role == "attr" else numbers)
            has_default = role == "attr" and name in defaults
            self.slots.append(Slot(role, name, only or choices, is_shape, is_integers, has_default))

        for each in subject.inputs:
            choices = _choices.for_input(subject, each, dtypes[each.name])
            add("input", each.name, given.inputs, given.with_values(each.name, choices))
        for each in subject.outputs:
            if not subject.is_in_place(each):
                add("output", each.name, given.outputs, _choices.for_output(subject, each))
        for attr in subject.attrs:
            choices = _choices.for_attribute(subject, attr, dtypes, known.get(attr.name, ()))
            add("attr", attr.name, given.attrs, choices)

    @property
    def is_sized(self) -> bool:
        """Whether the user has fixed the shapes, so that there is only one size."""
        return self._shape is not None

    @property
    def natural(self) -> Recipe:
        return (0,) * len(self.slots)

    def friendly(self, recipe: Recipe) -> Size:
        return FRIENDLY[recipe[1]]

    def shape(self, recipe: Recipe, size: Size) -> Shape:
        return self._shape or FORMS[self._form(recipe)](size)

    def case(self, recipe: Recipe, size: Size | None = None, guessed: Collection[int] = ()) -> Case:
        """Without a size, the friendly one. `guessed` are the slots that it is to own up to."""
        shape = self.shape(recipe, size or self.friendly(recipe))
        made: dict[str, dict[str, Any]] = {"input": {}, "output": {}, "attr": {}}
        for _, slot, choice in self._arguments(recipe):
            if (value := choice.make(shape)) is not DEFAULT:
                made[slot.role][slot.name] = value
        guesses = tuple(self.slots[n].words(self.slots[n].choices[recipe[n]]) for n in guessed)
        numbers = any(self.slots[number].is_integers for number in guessed)
        return Case(self._dtypes, made["input"], made["attr"], made["output"], guesses, numbers)

    def changes(self, recipe: Recipe, number: int) -> Iterator[Recipe]:
        """The recipes that differ in that slot alone, and give another case."""
        seen = {str(self.case(recipe))}
        for choice in range(len(self.slots[number].choices)):
            changed = (*recipe[:number], choice, *recipe[number + 1 :])
            if (text := str(self.case(changed))) not in seen:
                seen.add(text)
                yield changed

    def search(self, refusal: Callable[[Case], str | None]) -> Recipe | None:
        """The most natural recipe for which `refusal` gives None.

        A tiling tests one rule after another. So a refusal in new words shows that a change has
        met one rule, and the search goes on from there; and the words may name what to change.
        """
        order, heard, tried = itertools.count(), set[str](), set[str]()
        queued = {self.natural}
        queue = [(0.0, 0.0, next(order), self.natural)]
        while queue and len(tried) < _MOST_TRIED:
            stale, cost, _, recipe = heapq.heappop(queue)
            case = self.case(recipe)
            if str(case) in tried:
                continue
            tried.add(str(case))
            if (reason := refusal(case)) is None:
                return self._simplest(recipe, refusal)
            gist = re.sub(r"(\.\w+:\d+)|[-\d\s,]+", r"\1", reason)  # Only line numbers stay.
            stale = stale if gist in heard else cost / 8
            heard.add(gist)
            words = set(re.findall(r"\w+", reason.lower()))
            for number, slot in enumerate(self.slots):
                named = slot.name.lower() in words
                is_open = recipe[number] == 0 and not slot.has_default
                if slot.is_inferred:  # Giving the shape would go round the rules of inference.
                    is_open = named = _LEFT_OPEN in reason and named
                for choice in range(1, len(slot.choices)) if is_open or named else ():
                    changed = (*recipe[:number], choice, *recipe[number + 1 :])
                    step = (1 + choice / 8) * (0.5 if named else 1)
                    if changed not in queued:
                        queued.add(changed)
                        heapq.heappush(queue, (stale + step, cost + step, next(order), changed))
        return None

    def _simplest(self, recipe: Recipe, refusal: Callable[[Case], str | None]) -> Recipe:
        """Undo the changes that only led the search on."""
        for number in reversed(range(len(recipe))):
            for choice in range(recipe[number]):
                simpler = (*recipe[:number], choice, *recipe[number + 1 :])
                if refusal(self.case(simpler)) is None:
                    recipe = simpler
                    break
        return recipe

    def without_optional_inputs(self, recipe: Recipe) -> list[Recipe]:
        """One recipe, or none if it has no such inputs."""
        bare = list(recipe)
        for number, slot, _ in self._arguments(recipe):
            if slot.role == "input" and slot.choices[-1] is ABSENT:
                bare[number] = len(slot.choices) - 1
        return [tuple(bare)] if tuple(bare) != recipe else []

    def changed_slots(self, first: Recipe, second: Recipe) -> list[Slot]:
        return [slot for slot, a, b in zip(self.slots, first, second, strict=True) if a != b]

    def made_up(self, recipe: Recipe) -> dict[int, str]:
        """By slot, in words, the arguments that are neither given nor defaults."""
        return {
            number: slot.words(choice)
            for number, slot, choice in self._arguments(recipe)
            if len(slot.choices) > 1 and choice.make((1,)) is not DEFAULT
        }

    def guesses(self, recipe: Recipe, refusal: Callable[[Case], str | None]) -> list[int]:
        """The slots that the recipe makes up although the tiling does not insist on it."""
        return [
            number
            for number in self.made_up(recipe)
            if not self.slots[number].choices[recipe[number]].is_known
            and any(refusal(self.case(other)) is None for other in self.changes(recipe, number))
        ]

    def is_blind(self, recipe: Recipe, blamed: Collection[str | None]) -> bool:
        """Whether it makes up more than that tensors are alike, or as their names say."""
        return recipe[0] > 0 or any(
            (slot.role == "output" and slot.name in blamed)
            or not (choice.is_hinted or (slot.is_shape and recipe[number] == 0))
            for number, slot, choice in self._arguments(recipe)
            if number in self.made_up(recipe)
        )

    def describe(self, recipe: Recipe) -> str:
        form = [] if self._shape else [f"the main shape has {self._form(recipe)}"]
        parts = [*form, *self.made_up(recipe).values()]
        return f"drawn so that {'; '.join(parts)}" if parts else ""

    def _form(self, recipe: Recipe) -> str:
        return self.slots[0].choices[recipe[0]].words

    def _arguments(self, recipe: Recipe) -> Iterator[tuple[int, Slot, Choice]]:
        for number, slot in enumerate(self.slots[2:], 2):
            yield number, slot, slot.choices[recipe[number]]


def _fixed(words: str, value: Any) -> Choice:
    return Choice(words, lambda shape: value)
