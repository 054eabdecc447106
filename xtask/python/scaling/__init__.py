"""How the time and memory of every learner and step grow with the rows and the columns."""
