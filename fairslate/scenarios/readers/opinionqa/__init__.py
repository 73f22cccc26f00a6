"""OpinionQA: people's attributes, and their answers to Pew's multiple-choice questions."""
