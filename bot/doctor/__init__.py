"""`usher doctor`: find what is wrong with a set-up, and say how to mend it. Nothing is changed."""
