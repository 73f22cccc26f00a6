"""Tell census statements ("I am 55 or older") from opinions ("I am prepared to pay more tax").

A census statement describes whoever votes on it. It divides people sharply, so it would win seats, but
it proposes nothing. It opens with a first-person fact and takes no stance. Calling an opinion a census
statement silences it, which is the worse mistake, so anything that does both counts as an opinion.
"""

from fairslate.scenarios.census.detect import is_census

__all__ = ["is_census"]
