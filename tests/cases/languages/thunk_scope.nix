# An unforced thunk keeps its whole scope: each label keeps an inventory of 2,000 attribute sets.
let
  host = n:
    let
      inventory = builtins.genList (i: { id = i; }) 2000; # CAUSE
      count = builtins.foldl' (sum: item: sum + item.id) 0 inventory;
    in builtins.seq count { total = count; label = "host-${toString n}"; }; # HOLDER
  hosts = builtins.genList host 100;
in builtins.foldl' (sum: h: sum + h.total) 0 hosts + builtins.length hosts
