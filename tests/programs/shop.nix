let
  order = i: { id = i; name = "customer-${toString i}"; lines = builtins.genList (k: { n = k * i; }) 5; };
  state = { orders = builtins.genList order 20000; };
in builtins.deepSeq state (builtins.length state.orders)
