[M2] (lifeplane)
#R B3/S2-i34q:C24,20
#N acorn
#C Seven cells that settle at generation 5206.
$$$$$$......*$
4 0 0 0 1
5 0 0 0 2
$$$$$$$*$
4 0 0 4 0
5 0 0 5 0
.....**$
4 0 7 0 0
5 0 8 0 0
.***$
4 10 0 0 0
5 11 0 0 0
6 3 6 9 12
