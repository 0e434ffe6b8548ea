let users = builtins.genList (i: { name = "ann ${toString i}"; age = 0 - 3; }) 50000;
in builtins.deepSeq users (builtins.length (builtins.genList (i: i) 200000) + builtins.length users)
