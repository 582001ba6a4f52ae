"""Who is simulated: build, manner and looks."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kinescore_ml.errors import BadInputError

Colour = tuple[int, int, int]

_AGES_YEARS = (4, 6, 8, 10, 12, 14, 18)
_HEIGHTS_M = (1.02, 1.15, 1.28, 1.39, 1.5, 1.62, 1.7)
_HEAD_SHARES = (0.185, 0.17, 0.158, 0.15, 0.143, 0.137, 0.132)
_HIP_SHARES = (0.465, 0.485, 0.5, 0.512, 0.52, 0.522, 0.522)

_SKINS = ((240, 200, 175), (228, 180, 148), (200, 150, 110), (165, 115, 80), (125, 82, 58))
_HAIRS = ((28, 24, 22), (55, 38, 26), (100, 62, 32), (170, 130, 70))
_SHIRTS = ((205, 55, 50), (45, 145, 110), (235, 195, 50), (60, 110, 200), (135, 80, 175), (70, 170, 200))
_TROUSERS = ((45, 62, 115), (38, 38, 48), (78, 84, 90), (50, 80, 62), (88, 50, 70))
_SHOES = ((238, 238, 238), (32, 32, 36), (205, 55, 45), (35, 95, 195))


@dataclass(frozen=True)
class Body:
    """Lengths between joint centres. A young child has a larger head and shorter legs for its height."""

    height_m: float
    head_radius_m: float
    neck_m: float
    """From between the shoulders to the middle of the head."""
    trunk_m: float
    shoulder_width_m: float
    hip_width_m: float
    upper_arm_m: float
    forearm_m: float
    hand_m: float
    thigh_m: float
    shin_m: float
    ankle_height_m: float
    foot_m: float
    """The whole shoe, from the back of the heel to the tip."""

    @classmethod
    def of(cls, age_years: float, height_m: float) -> Self:
        head, hip = (float(np.interp(age_years, _AGES_YEARS, of)) for of in (_HEAD_SHARES, _HIP_SHARES))
        neck, ankle = 0.05 + head / 2, 0.056
        shares = {
            "head_radius_m": 0.43 * head,
            "neck_m": neck,
            "trunk_m": 1 - head / 2 - neck - hip,
            "shoulder_width_m": 0.205,
            "hip_width_m": 0.11,
            "upper_arm_m": 0.07 + 0.195 * hip,
            "forearm_m": 0.06 + 0.17 * hip,
            "hand_m": 0.11,
            "thigh_m": 0.515 * (hip - ankle),
            "shin_m": 0.485 * (hip - ankle),
            "ankle_height_m": ankle,
            "foot_m": 0.155,
        }
        return cls(height_m, **{name: share * height_m for name, share in shares.items()})

    @property
    def leg_m(self) -> float:
        return self.thigh_m + self.shin_m

    @property
    def arm_m(self) -> float:
        """From the shoulder to the middle of the palm."""
        return self.upper_arm_m + self.forearm_m + 0.4 * self.hand_m


@dataclass(frozen=True)
class Child:
    """The rates are plausible for the age, and no more: they are not fitted to any norms."""

    age_years: float = 7.0
    height_m: float = 1.22
    speed: float = 1.0
    """Divide a movement's usual duration by it."""
    lag_s: float = 0.5
    """The usual time from a cue to the start of the response."""
    sloppiness: float = 0.3
    """From 0 to 1: how inexact in place and in time."""
    fidgeting: float = 0.3
    """From 0 to 1."""
    error_rate: float = 0.15
    """The chance that a response ends wrong."""
    self_correction_rate: float = 0.15
    """The chance that a response starts wrong and ends right."""
    skin: Colour = _SKINS[1]
    hair: Colour = _HAIRS[1]
    shirt: Colour = _SHIRTS[0]
    trousers: Colour = _TROUSERS[0]
    shoes: Colour = _SHOES[0]

    def __post_init__(self) -> None:
        if not (self.age_years >= _AGES_YEARS[0] and 0.7 <= self.height_m <= 2.3 and self.speed > 0):
            raise BadInputError(
                "A simulated person is 4 or older, 0.7 to 2.3 m tall, and has a speed above 0."
            )

    @classmethod
    def drawn(cls, rng: np.random.Generator, age_years: float | None = None) -> Self:
        """Without an age: mostly 4 to 12 years, and one in eight older, up to an adult."""
        if age_years is None:
            age_years = rng.uniform(4, 12) if rng.random() < 7 / 8 else rng.uniform(12, 25)
        # One trait lies behind all the skills, so that a child who is behind in one tends to be in others.
        immaturity = np.exp((4 - age_years) / 4.5 + rng.normal(0, 0.3))

        def trait(adult: float, at_four: float, most: float) -> float:
            return float(min((adult + (at_four - adult) * immaturity) * rng.lognormal(0, 0.2), most))

        return cls(
            age_years=float(age_years),
            height_m=float(np.interp(age_years, _AGES_YEARS, _HEIGHTS_M) * rng.normal(1, 0.035)),
            speed=1 / max(trait(0.85, 1.2, 1.5), 0.7),
            lag_s=trait(0.3, 0.8, 1.1),
            sloppiness=trait(0.1, 0.7, 1),
            fidgeting=trait(0.1, 0.7, 1),
            error_rate=trait(0.03, 0.36, 0.55),
            self_correction_rate=trait(0.07, 0.24, 0.35),
            skin=one_of(rng, _SKINS),
            hair=one_of(rng, _HAIRS),
            shirt=one_of(rng, _SHIRTS),
            trousers=one_of(rng, _TROUSERS),
            shoes=one_of(rng, _SHOES),
        )

    @property
    def body(self) -> Body:
        return Body.of(self.age_years, self.height_m)


def one_of(rng: np.random.Generator, colours: tuple[Colour, ...]) -> Colour:
    """One of the colours, a little changed."""
    red, green, blue = np.clip(rng.choice(colours) * rng.uniform(0.92, 1.06), 0, 255).astype(int).tolist()
    return red, green, blue
