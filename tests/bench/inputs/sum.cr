puts [1, 2].sum
