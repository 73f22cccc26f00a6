"""People's attributes and multiple-choice answers: OpinionQA, and the input of `fairslate predict`."""
