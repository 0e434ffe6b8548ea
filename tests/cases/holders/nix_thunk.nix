# The live bytes rise from 0.4 to 50 MB, through the unforced `history` thunk.
let
  step = acc: i:
    let rows = builtins.genList (x: { n = x + i; }) 200;
        sum = builtins.foldl' (a: r: a + r.n) 0 rows;
    in builtins.seq sum (builtins.seq acc.total {
      total = acc.total + sum;
      history = acc.history ++ [ (builtins.length rows) ];  # LEAK: never forced, pins rows and acc
    });
in (builtins.foldl' step { total = 0; history = []; } (builtins.genList (x: x) 3000)).total
