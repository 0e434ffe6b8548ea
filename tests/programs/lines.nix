# The comments say what each line makes. tests/nix_lines.bats finds the lines by them.
let
  count = 3000;
  record = i:
    { id = i; };                                # one set
  pair = i:
    [ i i i ];                                  # one list
  merged = i:
    record i // { more = 1; };                  # two sets
  text = i:
    builtins.substring 0 5                      # one string
      "constant";
  failing = i:
    builtins.tryEval                            # a set after an exception
      (let deep = n: if n == 0 then throw "no" else { inherit n; }.none or (deep (n - 1));
       in deep 2);
  outer = i:
    builtins.length (pair i);                   # calls pair
  all = f: builtins.deepSeq (builtins.genList f count) 1;
in all record + all merged + all text + all failing
  + all outer                                   # calls all
