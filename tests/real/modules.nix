# Evaluates `count` modules with nixpkgs' module system. Each declares a service and configures it.
{ library, count ? 2000 }:
let
  lib = import library;
  service = number:
    let name = "service${toString number}";
    in { config, ... }: {
      options.services.${name} = {
        enable = lib.mkEnableOption name;
        port = lib.mkOption { type = lib.types.port; default = 1024 + number; };
        users = lib.mkOption { type = lib.types.listOf lib.types.str; default = [ ]; };
      };
      config = lib.mkMerge [
        { services.${name} = { enable = lib.mod number 4 != 0; users = [ "root" name ]; }; }
        (lib.mkIf config.services.${name}.enable {
          units.${name}.command = "serve --port ${toString config.services.${name}.port}";
        })
      ];
    };
  units.options.units = lib.mkOption {
    type = lib.types.attrsOf (lib.types.submodule { options.command = lib.mkOption { type = lib.types.str; }; });
  };
  system = lib.evalModules { modules = [ units ] ++ lib.genList service count; };
in builtins.deepSeq system.config (builtins.length (builtins.attrNames system.config.units))
