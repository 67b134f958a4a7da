[M2] (lifeplane)
#R B36/S23:T64,48
#G 1180591620717411303424
#N Acorn
#O Charles Corderman
#C A note.
.....*$.......*$....**$
4 0 0 0 1
$$***$
4 0 0 3 0
5 2 4 0 0
6 0 0 5 0
