# Built by Nim alone, it finds libgc by dlopen and dlsym. 100,000 are born, and all are freed.
proc main(): void =
  for i in 0 ..< 100_000:
    let p = alloc(1000)
    dealloc(p)
  echo "born 100000 freed 100000"
main()
