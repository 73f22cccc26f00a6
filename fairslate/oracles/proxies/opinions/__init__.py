"""Methods that predict a person's answer to a multiple-choice question from their personae."""
