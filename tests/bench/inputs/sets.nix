# Nix starts with so large a heap that this makes millions of objects and no collection.
let
  names = i: builtins.attrNames (builtins.listToAttrs (builtins.genList (j: { name = toString j; value = i; }) 300));
in builtins.foldl' (sum: i: sum + builtins.length (names i)) 0 (builtins.genList (i: i) 3000)
