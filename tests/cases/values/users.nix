let users = builtins.genList (i: { name = "ann ${toString i}"; age = 0 - 3; }) 10000;
in builtins.deepSeq users (builtins.length (builtins.genList (i: i) 50000) + builtins.length users)
