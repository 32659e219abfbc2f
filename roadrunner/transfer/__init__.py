"""`--like`: gives a new wrapper the columns of known ones."""
